from app.store.trees import list_nodes


async def warranties_first(snapshot, scope, probe):
    """Positive scores, on any scale, by node address. The query is probe.query.text."""
    nodes = await snapshot.run(lambda connection: list_nodes(connection, *scope.doc_keys))
    return {node.address: 1.0 for node in nodes if "Warranty" in node.title}
