FROM python:3.12-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source

# The dependencies come first, so that a change to Waggle alone does not install them again.
COPY pyproject.toml .
RUN python -m venv /opt/waggle \
 && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
 && /opt/waggle/bin/pip install --requirement requirements.txt
COPY . .
RUN /opt/waggle/bin/pip install --no-deps .

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 waggle && install -d -m 700 -o waggle -g waggle /data
COPY --from=build /opt/waggle /opt/waggle

USER 10001
ENV PATH=/opt/waggle/bin:$PATH WAGGLE_DATA=/data PYTHONUNBUFFERED=1
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=120s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
CMD ["waggle", "serve", "--host", "0.0.0.0"]
