FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/build/target \
    cargo install --locked --path . --target-dir target --root /out \
    && strip /out/bin/dormouse

FROM debian:bookworm-slim
# git and ssh are for a reload that pulls. The certificates are for whatever the server reaches over TLS.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory /world
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin dormouse \
    && install -d -o dormouse -g dormouse /data
COPY --from=build /out/bin/dormouse /usr/local/bin/
USER 10001
WORKDIR /data
ENV DORMOUSE_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=6s --start-period=60s CMD ["dormouse", "health"]
ENTRYPOINT ["dormouse"]
CMD ["serve"]
