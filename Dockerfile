FROM python:3.11-slim

# Only what .dockerignore lets through: no secrets, and no data.
COPY . /src
RUN pip install --no-cache-dir /src && rm -rf /src \
    && useradd --create-home moodvane \
    && install --directory --owner moodvane /home/moodvane/.moodvane

USER moodvane
WORKDIR /home/moodvane
ENTRYPOINT ["moodvane"]
