FROM python:3.12-slim

RUN useradd --create-home waggle && install -d -o waggle /data
COPY . /source
RUN pip install --no-cache-dir /source && rm -r /source

USER waggle
ENV WAGGLE_DATA=/data
VOLUME /data
EXPOSE 8000
CMD ["waggle", "serve", "--host", "0.0.0.0"]
