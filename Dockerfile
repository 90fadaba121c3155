# Serves the dashboard over the user-wide store in /data. See docs/dashboard.md.
FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels . \
    && python -m venv /opt/gitsentry \
    && /opt/gitsentry/bin/pip install --no-cache-dir --constraint requirements.lock \
        "$(echo /wheels/*.whl)[nats,team]"

FROM python:3.13-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --home-dir /data gitsentry \
    && install -d -o 1000 -m 700 /data
COPY --from=build /opt/gitsentry /opt/gitsentry
# With HOME in the volume, settings outlive the container and `--user` may name anyone.
ENV PATH=/opt/gitsentry/bin:$PATH GITSENTRY_HOME=/data HOME=/data
USER 1000
VOLUME /data
WORKDIR /data
EXPOSE 8585
ENTRYPOINT ["git-sentry"]
CMD ["dashboard", "--host", "0.0.0.0"]
