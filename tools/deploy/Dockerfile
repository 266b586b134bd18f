# From the project's root: docker build -f tools/deploy/Dockerfile -t rota:0.2.0 .
FROM debian:13-slim AS build
COPY . /src
RUN /src/tools/package

FROM debian:13-slim
RUN --mount=from=build,source=/src/build,target=/build \
    apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates tzdata \
       /build/rota_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 -m 700 /var/lib/rota
USER 65532:65532
EXPOSE 9080 9089
ENTRYPOINT ["rota"]
CMD ["serve", "--demo", "--listen", "0.0.0.0:9080"]
