"""The NameNode's HTTP face: finds the operation and runs it."""

from .call import Call
from .errors import RemoteError
from .hdfs.namespace import Namespace
from .messages import PREFIX, Body, Reply, Request
from .ops import OPS, Op


def serve(fs: Namespace, request: Request, _: Body) -> Reply:
    if not f"{request.url_path}/".startswith(f"{PREFIX}/"):
        return Reply.html(404, "Not Found")
    try:
        with fs.locked():
            call = Call(fs, request)
            op = _find_op(call)
            if op.refusal:
                fs.check_not_in_safe_mode(op.refusal.format(call.path))
            result = op.run(call)
    except RemoteError as error:
        return Reply.error(error)

    if result is None:
        return Reply()
    if isinstance(result, Reply):
        return result
    return Reply.json({"boolean": result} if isinstance(result, bool) else result)


def _find_op(call: Call) -> Op:
    name, method = call.request.op, call.request.method
    op = OPS.get(name)
    if not op or op.method != method or name in call.settings.disabled_ops:
        raise call.invalid("op", f"{call.text('op')} is not a valid {method} operation.")
    return op
