"""Getting alerts to people: messages, receivers, and the courier that empties the outbox."""
