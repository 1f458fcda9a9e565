"""Sending many rows to PostgreSQL in one parameter."""

import msgspec
from psycopg.types.json import Json


def as_json(value: object) -> Json:
    """For `json_to_recordset` and its kin. Bytes arrive in base64.

    psycopg adapts a list one element at a time, and `COPY` takes two round trips and cannot be prepared or combined
    with another statement. This suits one row as well as thousands.
    """
    return Json(value, msgspec.json.encode)
