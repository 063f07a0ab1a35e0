"""A real Apache Kafka broker on loopback, run from the jars that `make kafka` fetches."""

import base64
import subprocess
import uuid
from pathlib import Path

from .processes import free_port, make_certificate, wait_for

JARS = Path(__file__).parents[2] / ".cache" / "kafka"
USERNAME, PASSWORD = "moodvane", "made-up-for-tests"

# A small heap and the quick compiler alone: the broker shares a few cores with what is tested.
JAVA = ["java", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{JARS}/*"]

PROPERTIES = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
inter.broker.listener.name=OPEN
listeners={listeners},CONTROLLER://127.0.0.1:{controller}
advertised.listeners={listeners}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,OPEN:PLAINTEXT,SASL:SASL_SSL,MUTUAL:SSL
log.dirs={folder}/log
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
log.cleaner.dedupe.buffer.size=2097152
broker.session.timeout.ms=6000
broker.heartbeat.interval.ms=500

ssl.keystore.type=PEM
ssl.keystore.location={folder}/both.pem
ssl.truststore.type=PEM
ssl.truststore.location={folder}/cert.pem
listener.name.mutual.ssl.client.auth=required
listener.name.sasl.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.sasl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_{username}="{password}";
listener.name.sasl.scram-sha-512.sasl.jaas.config=\
org.apache.kafka.common.security.scram.ScramLoginModule required;
"""


class Broker:
    """`address` is open, `sasl_address` wants a password, and `mutual_address` a certificate."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.cert, self.key = make_certificate(folder)
        (folder / "both.pem").write_text(self.key.read_text() + self.cert.read_text())
        addresses = {name: f"127.0.0.1:{free_port()}" for name in ("OPEN", "SASL", "MUTUAL")}
        self.address, self.sasl_address, self.mutual_address = addresses.values()
        self.properties = folder / "server.properties"
        self.properties.write_text(
            PROPERTIES.format(
                listeners=",".join(f"{name}://{address}" for name, address in addresses.items()),
                controller=free_port(),
                folder=folder,
                username=USERNAME,
                password=PASSWORD,
            )
        )
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        user = f"SCRAM-SHA-512=[name={USERNAME},password={PASSWORD}]"
        options = [f"--cluster-id={cluster}", "--config", self.properties, "--add-scram", user]
        command = [*JAVA, "kafka.tools.StorageTool", "format", *options]
        subprocess.run(command, check=True, capture_output=True)

    def start(self):
        log = self.folder / "broker.log"
        with log.open("w") as output:
            command = [*JAVA, "kafka.Kafka", self.properties]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)

        def started():
            assert self.process.poll() is None, f"Kafka did not start:\n{log.read_text()[-3000:]}"
            return "Kafka Server started" in log.read_text()

        wait_for(started)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
