# Build from the project's root: docker build -f deploy/Dockerfile -t lockstep .
FROM python:3.11-slim AS build
WORKDIR /source
COPY deploy/requirements.txt ./
RUN python -m venv /opt/lockstep && /opt/lockstep/bin/pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md ./
COPY core core
COPY streamer streamer
RUN /opt/lockstep/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
COPY --from=build /opt/lockstep /opt/lockstep
# For `lockstep backfill`.
COPY --from=prom/prometheus:v3.13.2 /bin/promtool /usr/local/bin/promtool
# The user is "nobody", as in Prometheus's image, so that Prometheus owns the blocks that `backfill` writes.
RUN install -d -o 65534 -g 65534 /var/lib/lockstep
USER 65534:65534
WORKDIR /var/lib/lockstep
VOLUME /var/lib/lockstep
# Kernels are compiled for the processor that runs them, so their cache lives in the volume and not in the image.
ENV PATH=/opt/lockstep/bin:$PATH NUMBA_CACHE_DIR=/var/lib/lockstep/numba
EXPOSE 19464
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:19464/healthz', timeout=5)"]
ENTRYPOINT ["lockstep"]
CMD ["run"]
