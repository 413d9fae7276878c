// Numbers and times in words. Every time is UTC.

const orDash = (format) => (value, ...rest) => (value == null ? "–" : format(value, ...rest));

export const fixed = orDash((value, digits = 2) => value.toFixed(digits).replace("-", "−"));
export const count = orDash((value) => Math.round(value).toLocaleString("en"));
export const percent = orDash((value, digits = 0) => `${fixed(100 * value, digits)}%`);
const digits = (value, options) => value.toLocaleString("en", options).replace("-", "−");
export const figure = orDash((value) => digits(value, { maximumSignificantDigits: 8 }));
export const amount = orDash((value) => {
  const size = Math.abs(value);
  if (size < 10) return size < 1e-8 ? "0" : digits(value, { maximumSignificantDigits: 4 });
  return digits(value, { minimumFractionDigits: size < 1000 ? 2 : 0, maximumFractionDigits: size < 1000 ? 2 : 0 });
});
export const compact = orDash((value) => digits(value, { notation: "compact", maximumSignificantDigits: 3 }));
export const signed = orDash((value) => (value >= 1e-8 ? "+" : "") + amount(value));
export const moment = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const words = (name) => name.replaceAll(/[_.]/g, " ");

export function duration(seconds) {
  const units = [[86400, "day"], [3600, "hour"], [60, "minute"], [1, "second"]];
  const [length, unit] = units.find(([length]) => seconds >= 2 * length || seconds === length) ?? units.at(-1);
  const amount = Math.round(seconds / length);
  return `${count(amount)} ${unit}${amount === 1 ? "" : "s"}`;
}

export const someOf = (names, most = 12) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

/** Shortens names for a drawing: in a market of perpetuals, the ending that most of them share says nothing. */
export function labeller(names) {
  const byEnding = Map.groupBy(names, (name) => /\/\w+:\w+$/.exec(name)?.[0]);
  const [shared] = [...byEnding].find(([ending, each]) => ending && 2 * each.length > names.length) ?? [];
  return (name) => {
    const short = shared && name.endsWith(shared) ? name.slice(0, -shared.length) : name;
    return names.includes(short) ? name : short;
  };
}

export const SIGNAL_NAMES = {
  crash: "Crash", coupling: "Coupling", stress: "Stress", peg: "Peg", holding: "Holding", loss: "Book loss",
  holdings_file: "Holdings file", cycles: "Feedback loop", ica_coupling: "ICA shift", rule: "Rule",
};

/** For a key of the snapshot's signals, such as "crash" or "rule:drawdown". */
export const signalName = (key) => key.replace(/^\w+/, (signal) => SIGNAL_NAMES[signal]).replace(":", " ");
