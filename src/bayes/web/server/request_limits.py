"""Sizes past which the server answers 413. See docs/web.md."""

from collections.abc import AsyncIterator

from fastapi import Request

from bayes.web.server.replies import too_large

BODY_BYTES = 32 << 20
UPLOAD_BYTES = 512 << 20
MODEL_BYTES = 256 << 20  # of a model file, packed or unpacked
TEXTS = 100_000
PROBABILITIES = 5_000_000  # texts × classes
EXPLAINED_CHARACTERS = 100_000


async def body_chunks(request: Request, most: int) -> AsyncIterator[bytes]:
    """The body, refused as soon as it is known to be too large."""
    size, declared = 0, request.headers.get("content-length", "")
    if not (declared.isdecimal() and int(declared) > most):
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                break
            if chunk:
                yield chunk
        else:
            return
    raise too_large(most)


async def whole_body(request: Request) -> bytes:
    return b"".join([part async for part in body_chunks(request, BODY_BYTES)])
