FROM node:24-slim
WORKDIR /app

# The tarball is the Quillo that package.json pins.
COPY package*.json *.tgz ./
RUN npm install --omit=dev && mkdir /data && chown node /data
COPY . .

# SQLite's files and the key that signs sessions go here.
ENV QUILLO_DATA_DIR=/data
VOLUME /data

USER node
EXPOSE 8080
ENTRYPOINT ["node_modules/.bin/quillo", "run", "--host", "0.0.0.0"]
