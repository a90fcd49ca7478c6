"""Sizes past which the server answers 413. See docs/web.md."""

from collections.abc import AsyncIterator

from fastapi import HTTPException, Request

BODY_BYTES = 32 << 20
UPLOAD_BYTES = 512 << 20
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
            yield chunk
        else:
            return
    raise HTTPException(
        413, f"The body is over the limit of {most >> 20} MB. Split it, or use the command line."
    )
