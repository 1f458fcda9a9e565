# Build from the repository's root: docker build -f deploy/Dockerfile -t recallq .
FROM python:3.13-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 HF_HOME=/opt/recallq/models
WORKDIR /source
COPY . .
RUN python -m venv /opt/recallq && /opt/recallq/bin/pip install --constraint requirements.lock ".[tracing]"
# The models are part of the image, so that a new worker needs no network beyond its two servers.
RUN /opt/recallq/bin/python -m recallq_deploy fetch-model \
    && /opt/recallq/bin/python -m recallq_deploy fetch-model --model multilingual \
    && chmod -R a+rX /opt/recallq/models

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp --shell /usr/sbin/nologin recallq
COPY --from=build /opt/recallq /opt/recallq
ENV PATH=/opt/recallq/bin:$PATH HF_HOME=/opt/recallq/models PYTHONUNBUFFERED=1
# That cache is read-only, so any other model is downloaded into the home folder's: /tmp/.cache.
ENV HF_XET_CACHE=/tmp/.cache/huggingface/xet
USER 10001:10001
WORKDIR /tmp
EXPOSE 8787
ENTRYPOINT ["recallq"]
CMD ["serve", "--host", "0.0.0.0"]
