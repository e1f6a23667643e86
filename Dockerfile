FROM python:3.12-slim-bookworm AS installed
# Any value adds the vision extra, for images and video.
ARG WITH_VISION=""
COPY . /source
RUN python -m venv /opt/groundgraph && /opt/groundgraph/bin/pip install --no-cache-dir "/source${WITH_VISION:+[vision]}"
ENV PATH="/opt/groundgraph/bin:$PATH"


FROM installed AS procedures
RUN apt-get update && apt-get install --yes --no-install-recommends openjdk-17-jdk-headless maven
RUN groundgraph plugin /groundgraph.jar


FROM neo4j:5.26-community AS neo4j
COPY --from=procedures /groundgraph.jar /var/lib/neo4j/plugins/


FROM python:3.12-slim-bookworm AS service
# Any value adds Chromium, for web pages.
ARG WITH_CHROMIUM=""
COPY --from=installed /opt/groundgraph /opt/groundgraph
# Docker's default profile refuses bubblewrap its namespaces, and the sandbox then uses Landlock.
RUN apt-get update && apt-get install --yes --no-install-recommends bubblewrap libseccomp2 libgomp1 \
    ${WITH_CHROMIUM:+chromium fonts-liberation} \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home groundgraph
USER groundgraph
WORKDIR /home/groundgraph
ENV PATH="/opt/groundgraph/bin:$PATH"
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
CMD ["groundgraph", "serve", "--host", "0.0.0.0", "--port", "8000"]
