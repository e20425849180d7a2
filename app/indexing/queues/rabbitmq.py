"""The queue for a fleet: RabbitMQ, with one durable queue a lane and one for dead letters."""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from urllib.parse import urlsplit
from uuid import UUID

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage, AbstractQueue
from aio_pika.connection import make_url
from aio_pika.exceptions import AMQPError, InvalidFrameError

from app.errors import MuluError, SetupError
from app.indexing.queues import Handler
from app.store.database import Connection, together
from app.store.jobs import Lane, Ticket
from app.telemetry import redact

log = logging.getLogger(__name__)

ANSWER_SECONDS = 10
CLOSE_SECONDS = 2
RETRY_SECONDS = 1
DEAD_LETTERS_KEPT = 1000


class BrokerAway(MuluError):
    status = 503
    code = "broker_unavailable"


class RabbitQueue:
    """The job queue on RabbitMQ.

    Links are plain ones, opened again by whoever finds them broken, so that a broker that is down
    at the start, restarted or emptied is one case.
    """

    def __init__(self, url: str, *, prefix: str, ack_within: float) -> None:
        _require_amqp(url)
        self._url = url
        self._prefix = prefix
        self._ack_within = ack_within
        self._sending: tuple[AbstractConnection, AbstractChannel] | None = None
        self._one_sender = asyncio.Lock()
        self._unsent: dict[Ticket, None] = {}  # an ordered set
        self._publisher: asyncio.Task[None] | None = None
        # It logs every refused connection; here a fault is reported once, with its fix.
        logging.getLogger("aiormq").setLevel(logging.CRITICAL)

    async def send_with(self, connection: Connection, tickets: Sequence[Ticket]) -> None:
        """Do nothing: a broker cannot take part in the transaction."""

    async def send_after(self, tickets: Sequence[Ticket]) -> None:
        """Publish in the background, so that no upload waits for the broker."""
        self._unsent |= dict.fromkeys(tickets)
        if self._publisher is None or self._publisher.done():
            shared = contextvars.Context()  # or it would log under its first caller's ids
            self._publisher = asyncio.create_task(self._publish_until_confirmed(), context=shared)

    async def is_empty(self, lane: Lane) -> bool:
        async with self._sender() as channel:
            return not (await self._declare(channel, lane)).declaration_result.message_count

    async def consume(self, lane: Lane, handle: Handler, slots: int, stop: asyncio.Event) -> None:
        # Not the sender's link: a broker that is short of memory stops reading from publishers.
        with _explained():
            connection = await _dial(self._url)
            serving = [
                asyncio.create_task(self._serve_slot(connection, lane, handle, stop))
                for _ in range(slots)
            ]
            try:
                await asyncio.gather(*serving)
            finally:
                for task in serving:
                    task.cancel()
                await _hang_up(connection)

    async def check(self) -> None:
        await self.is_empty(Lane.READ)

    async def close(self) -> None:
        """Disconnect. What is still unsent is left to the workers' sweep."""
        if self._publisher:
            await asyncio.wait([self._publisher], timeout=CLOSE_SECONDS)
            self._publisher.cancel()
            await asyncio.wait([self._publisher])
        await self._drop_sender()

    async def _publish_until_confirmed(self) -> None:
        warned = False
        while self._unsent:
            batch, self._unsent = self._unsent, {}
            try:
                async with self._sender() as channel:
                    await together(*(self._publish(channel, ticket) for ticket in batch))
            except BrokerAway as error:
                self._unsent = batch | self._unsent
                if not warned:
                    log.warning("Jobs will wait for the broker. %s", error)
                warned = True
                await asyncio.sleep(RETRY_SECONDS)

    async def _publish(self, channel: AbstractChannel, ticket: Ticket) -> None:
        message = aio_pika.Message(
            str(ticket.document_id).encode(),
            delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
            priority=int(ticket.urgent),
        )
        await channel.default_exchange.publish(message, f"{self._prefix}.{ticket.lane}")

    @asynccontextmanager
    async def _sender(self) -> AsyncIterator[AbstractChannel]:
        async with self._one_sender:
            if self._sending and self._sending[1].is_closed:
                await self._drop_sender()
            try:
                with _explained():
                    async with asyncio.timeout(ANSWER_SECONDS):
                        yield self._sending[1] if self._sending else await self._open_sender()
            except BaseException:
                await self._drop_sender()
                raise

    async def _open_sender(self) -> AbstractChannel:
        connection = await _dial(self._url)
        channel = connection.channel(publisher_confirms=True, on_return_raises=True)
        self._sending = (connection, channel)
        await channel.initialize()
        for lane in Lane:
            await self._declare(channel, lane)
        return channel

    async def _drop_sender(self) -> None:
        sending, self._sending = self._sending, None
        if sending:
            await _hang_up(sending[0])

    async def _declare(self, channel: AbstractChannel, lane: Lane) -> AbstractQueue:
        dead = await channel.declare_queue(
            f"{self._prefix}.dead", durable=True, arguments={"x-max-length": DEAD_LETTERS_KEPT}
        )
        return await channel.declare_queue(
            f"{self._prefix}.{lane}",
            durable=True,
            arguments={
                "x-queue-type": "classic",  # whatever the host's default: it has priorities
                "x-max-priority": 1,
                "x-dead-letter-exchange": "",
                "x-dead-letter-routing-key": dead.name,
            },
        )

    async def _serve_slot(
        self, connection: AbstractConnection, lane: Lane, handle: Handler, stop: asyncio.Event
    ) -> None:
        """Handle one slot's messages.

        A channel a slot, each with a prefetch of one, so that no message waits behind a job.
        """
        channel = await connection.channel(publisher_confirms=False)
        await channel.set_qos(prefetch_count=1)
        slot = _Slot(await self._declare(channel, lane), lane, handle, self._ack_within)
        broken = asyncio.Event()
        channel.close_callbacks.add(lambda *_: broken.set())
        # The broker cancels the consumers of a queue that is deleted.
        underlay = await channel.get_underlay_channel()
        underlay.on_consumer_cancel_callbacks.add(lambda _: broken.set())
        serving = asyncio.create_task(slot.serve(stop))
        watching = asyncio.create_task(broken.wait())
        try:
            await asyncio.wait([serving, watching], return_when=asyncio.FIRST_COMPLETED)
            if not serving.done():
                raise ConnectionError("it closed the link")
            serving.result()
        finally:
            serving.cancel()
            watching.cancel()
        await channel.close()  # which gives back a message that came too late


class _Slot:
    def __init__(
        self, queue: AbstractQueue, lane: Lane, handle: Handler, ack_within: float
    ) -> None:
        self._queue = queue
        self._lane = lane
        self._handle = handle
        self._ack_within = ack_within
        self._inbox: asyncio.Queue[AbstractIncomingMessage | None] = asyncio.Queue()
        self._consumer = ""

    async def serve(self, stop: asyncio.Event) -> None:
        waking = asyncio.create_task(stop.wait())
        waking.add_done_callback(lambda _: self._inbox.put_nowait(None))
        try:
            self._consumer = await self._queue.consume(self._inbox.put)
            while (message := await self._inbox.get()) and not stop.is_set():
                await self._settle(message)
        finally:
            waking.cancel()

    async def _settle(self, message: AbstractIncomingMessage) -> None:
        handling = asyncio.create_task(self._handled(message))
        try:
            await asyncio.wait([handling], timeout=self._ack_within)
            if handling.done():
                await (message.ack() if handling.result() else message.reject(requeue=False))
                return
            # The broker closes a channel that holds a message for too long, and by now the lease
            # answers for the job. Unsubscribing first keeps the ack from bringing the next one.
            await self._queue.cancel(self._consumer)
            await message.ack()
            await handling
            self._consumer = await self._queue.consume(self._inbox.put)
        finally:
            handling.cancel()

    async def _handled(self, message: AbstractIncomingMessage) -> bool:
        try:
            document_id = UUID(message.body.decode())
            await self._handle(Ticket(document_id, self._lane, urgent=bool(message.priority)))
        except Exception:
            log.exception("A message in %s could not be handled", self._queue.name)
            return False
        return True


def _require_amqp(url: str) -> None:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("amqp", "amqps") and parts.hostname and parts.port != 0:
            return
    raise SetupError(
        "MULU_AMQP_URL is malformed. Write it as amqp://user:password@host:5672/vhost, with "
        "special characters in the password percent-encoded."
    )


async def _dial(url: str) -> AbstractConnection:
    """Connect, and close the connection if that fails.

    aio_pika.connect leaves a failed connection to the garbage collector, which then warns.
    """
    connection = aio_pika.Connection(make_url(url))
    try:
        await connection.connect(timeout=ANSWER_SECONDS)
    except BaseException:
        await connection.close()
        raise
    return connection


async def _hang_up(connection: AbstractConnection) -> None:
    with contextlib.suppress(BrokerAway), _explained():
        await asyncio.wait_for(connection.close(), CLOSE_SECONDS)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    # aiormq raises RuntimeError on a closed link, and cancels the calls that wait on a silent one.
    except (AMQPError, OSError, RuntimeError, asyncio.CancelledError) as error:
        task = asyncio.current_task()
        if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
            raise
        cause = redact(str(error)).rstrip(".") or "no answer"
        if isinstance(error, InvalidFrameError):
            cause = "the virtual host is unknown or closed to this user, or the port is not AMQP's"
        raise BrokerAway(
            f"RabbitMQ cannot be used: {cause}. Check that it runs, and MULU_AMQP_URL."
        ) from error
