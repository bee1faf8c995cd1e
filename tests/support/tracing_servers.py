"""Stand-ins for LangSmith's run ingestion and for an OTLP collector."""

import json
from email import message_from_bytes

from tests.support.loopback import Loopback


class _Collector(Loopback):
    """`status` is the answer to every upload; with `hang`, none comes until the end."""

    def __init__(self, status=200, hang=False):
        super().__init__()
        self.status, self.hang = status, hang
        self.headers, self.bodies = [], []

    def accepts(self, exchange):
        self.headers.append({name.lower(): value for name, value in exchange.headers.items()})
        self.bodies.append(exchange.body)
        if self.hang:
            self.closing.wait()
        if self.status != 200:
            exchange.reply({"detail": "Refused"}, self.status)
        return self.status == 200


class LangSmithTraces(_Collector):
    """`runs` maps each id to the run, with its later patch applied."""

    def __init__(self, **habits):
        super().__init__(**habits)
        self.runs = {}

    def respond(self, exchange):
        if exchange.route != "/runs/multipart":
            exchange.reply({}, 404)
        elif self.accepts(exchange):
            head = f"Content-Type: {exchange.headers['Content-Type']}\r\n\r\n".encode()
            for part in message_from_bytes(head + exchange.body).get_payload():
                _, run_id, *field = part.get_param("name", header="content-disposition").split(".")
                value = json.loads(part.get_payload(decode=True))
                self.runs.setdefault(run_id, {}).update({field[0]: value} if field else value)
            exchange.reply({}, 202)


class OtlpCollector(_Collector):
    """`spans` holds plain dicts, decoded with the protocol's own messages."""

    def __init__(self, **habits):
        super().__init__(**habits)
        self.spans = []

    def respond(self, exchange):
        from opentelemetry.proto.collector.trace.v1 import trace_service_pb2

        if exchange.route != "/v1/traces":
            exchange.reply({}, 404)
        elif self.accepts(exchange):
            request = trace_service_pb2.ExportTraceServiceRequest.FromString(exchange.body)
            self.spans += [
                _plain_span(span, group.resource)
                for group in request.resource_spans
                for scope in group.scope_spans
                for span in scope.spans
            ]
            exchange.reply(b"", headers={"Content-Type": "application/x-protobuf"})


def _plain_span(span, resource):
    return {
        "name": span.name,
        "trace": span.trace_id.hex(),
        "id": span.span_id.hex(),
        "parent": span.parent_span_id.hex(),
        "times": (span.start_time_unix_nano, span.end_time_unix_nano),
        "error": span.status.message,
        **{pair.key: _plain(pair.value) for pair in (*resource.attributes, *span.attributes)},
    }


def _plain(value):
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_plain(item) for item in value.array_value.values]
    return getattr(value, kind)
