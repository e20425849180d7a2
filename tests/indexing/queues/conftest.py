import asyncio
import contextlib
from uuid import uuid4

import pytest

from app.store.database import Database
from app.store.jobs import Lane
from tests.support.broker import ABSENT, Broker
from tests.support.relay import Relay

ACK_TIMEOUT = 3


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    if ABSENT:
        pytest.skip(ABSENT)
    node = Broker(tmp_path_factory.mktemp("rabbitmq"), ack_timeout=ACK_TIMEOUT)
    with contextlib.closing(node):
        node.start()
        yield node


@pytest.fixture
def relay(broker):
    with contextlib.closing(Relay(broker.port)) as between:
        yield between


@pytest.fixture
def amqp(relay):
    """Settings for queues of the test's own, reached through the relay."""
    return {"amqp_url": f"amqp://guest:guest@127.0.0.1:{relay.port}/", "amqp_prefix": uuid4().hex}


@pytest.fixture
async def database(new_database):
    opened = await Database.open(new_database(), 8)
    yield opened
    await opened.close()


class Consumer:
    """Notes the tickets that it gets, and holds each until ``released`` is set."""

    def __init__(self, queue, lane=Lane.READ, *, hold=False):
        self.tickets = []
        self.released, self.stop = asyncio.Event(), asyncio.Event()
        if not hold:
            self.released.set()
        self.task = asyncio.create_task(queue.consume(lane, self.handle, 2, self.stop))

    async def handle(self, ticket):
        self.tickets.append(ticket)
        await self.released.wait()

    async def got(self, count):
        async with asyncio.timeout(60):
            while len(self.tickets) < count:
                assert not (await asyncio.wait([self.task], timeout=0.02))[0], self.task
        return self.tickets

    async def finish(self):
        self.released.set()
        self.stop.set()
        await asyncio.wait_for(self.task, 60)


@pytest.fixture
async def consume():
    consumers = []

    def start_consumer(*arguments, **options):
        consumers.append(Consumer(*arguments, **options))
        return consumers[-1]

    yield start_consumer
    for consumer in consumers:
        consumer.task.cancel()
    await asyncio.gather(*(consumer.task for consumer in consumers), return_exceptions=True)
