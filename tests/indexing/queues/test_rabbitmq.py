import asyncio
from uuid import uuid4

import aio_pika
import pytest

from app.errors import SetupError
from app.indexing.queues import rabbitmq
from app.indexing.queues.rabbitmq import BrokerAway, RabbitQueue
from app.store.jobs import Lane, Ticket
from tests.indexing.queues.conftest import ACK_TIMEOUT
from tests.support.jobs import manual


@pytest.fixture
async def queue(amqp, monkeypatch):
    monkeypatch.setattr(rabbitmq, "RETRY_SECONDS", 0.05)
    opened = RabbitQueue(amqp["amqp_url"], prefix=amqp["amqp_prefix"], ack_within=0.3)
    yield opened
    await opened.close()


@pytest.fixture
async def channel(broker):
    async with await aio_pika.connect(broker.url) as connection:
        yield await connection.channel()


async def first_message(channel, name):
    async with asyncio.timeout(60), (await channel.get_queue(name)).iterator() as messages:
        return await anext(messages)


async def test_queues_are_durable_and_messages_persistent(queue, amqp, channel):
    await queue.check()
    await queue.send_after([Ticket(uuid4(), Lane.READ)])
    message = await first_message(channel, name := f"{amqp['amqp_prefix']}.read")
    assert message.delivery_mode == aio_pika.DeliveryMode.PERSISTENT
    with pytest.raises(aio_pika.exceptions.ChannelPreconditionFailed, match="'durable'"):
        await channel.declare_queue(name, durable=False)


async def test_a_message_that_is_no_ticket_becomes_a_dead_letter(queue, amqp, channel, consume):
    await queue.check()
    prefix = amqp["amqp_prefix"]
    await channel.default_exchange.publish(aio_pika.Message(b"\xff junk"), f"{prefix}.read")
    await queue.send_after([ticket := Ticket(uuid4(), Lane.READ)])
    assert await consume(queue).got(1) == [ticket]
    assert (await first_message(channel, f"{prefix}.dead")).body == b"\xff junk"


async def test_a_job_may_outlast_the_brokers_ack_timeout(queue, consume):
    sent = [Ticket(uuid4(), Lane.READ) for _ in range(3)]
    await queue.send_after(sent)
    consumer = consume(queue, hold=True)
    await consumer.got(2)
    await asyncio.sleep(ACK_TIMEOUT + 0.6)
    assert len(consumer.tickets) == 2 and not await queue.is_empty(Lane.READ)
    consumer.released.set()
    await consumer.got(3)
    await consumer.finish()
    assert len(consumer.tickets) == 3 and {*consumer.tickets} == {*sent}


async def test_a_message_held_by_a_consumer_that_dies_goes_to_the_next(amqp, consume):
    queue = RabbitQueue(amqp["amqp_url"], prefix=amqp["amqp_prefix"], ack_within=60)
    await queue.send_after([ticket := Ticket(uuid4(), Lane.READ)])
    dying = consume(queue, hold=True)
    await dying.got(1)
    dying.task.cancel()
    assert await consume(queue).got(1) == [ticket]
    await queue.close()


async def test_a_ticket_is_published_again_until_it_is_confirmed(queue, relay, consume):
    await queue.check()
    relay.mode = "silent"
    await queue.send_after([ticket := Ticket(uuid4(), Lane.READ)])
    await asyncio.sleep(0.2)
    relay.mode = "cut"
    with pytest.raises(BrokerAway):
        await queue.check()
    relay.mode = "open"
    assert await consume(queue).got(1) == [ticket]


async def test_a_deleted_queue_is_declared_again(queue, amqp, channel, consume):
    first, second = Ticket(uuid4(), Lane.READ), Ticket(uuid4(), Lane.READ)
    await queue.send_after([first])
    consumer = consume(queue)
    await consumer.got(1)
    await channel.queue_delete(f"{amqp['amqp_prefix']}.read")
    with pytest.raises(BrokerAway):
        await asyncio.wait_for(consumer.task, 60)
    await queue.send_after([second])
    assert second in await consume(queue).got(1)


async def test_a_silent_broker_is_given_up_on(queue, relay, monkeypatch):
    monkeypatch.setattr(rabbitmq, "ANSWER_SECONDS", 0.2)
    relay.mode = "silent"
    with pytest.raises(BrokerAway, match="no answer"):
        await queue.check()


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [(":guest@", ":s3cret-word@", "Login was refused"), ("", "elsewhere", "virtual host")],
)
async def test_a_refusal_is_explained_without_the_password(broker, right, wrong, cause):
    url = broker.url.replace(right, wrong) if right else broker.url + wrong
    with pytest.raises(BrokerAway, match=f"{cause}.*MULU_AMQP_URL") as raised:
        await RabbitQueue(url, prefix="mulu", ack_within=1).check()
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("url", ["localhost:5672", "http://localhost", "amqp://me:s3/cret@host"])
def test_a_malformed_url_is_refused_at_the_start(url):
    with pytest.raises(SetupError, match="MULU_AMQP_URL is malformed") as raised:
        RabbitQueue(url, prefix="mulu", ack_within=1)
    assert "cret" not in str(raised.value)


def test_uploads_are_accepted_while_the_broker_is_away_and_indexed_after(
    start, amqp, relay, monkeypatch, readers_in_threads
):
    monkeypatch.setattr(rabbitmq, "ANSWER_SECONDS", 3600)  # an upload that waited would hang
    relay.mode = "silent"
    mulu = start(**amqp)
    documents = [mulu.upload("a.md", manual("pump"), wait="none")]
    relay.mode = "cut"
    documents.append(mulu.upload("b.md", manual("fan"), wait="none"))
    assert mulu.http.get(f"{mulu.url}/health").status_code == 200
    assert [d["status"] for d in mulu.get("/documents")["items"]] == ["queued", "queued"]
    relay.mode = "open"
    assert [mulu.settled(d["id"])["status"] for d in documents] == ["ready", "ready"]
