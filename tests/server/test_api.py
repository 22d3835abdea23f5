import socket
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from io import BytesIO

import numpy as np
import pytest
from support import BLANK, encoded, opened, run

import tongueseg
from tongueseg.server import limits

httpx = pytest.importorskip("httpx", reason="needs the dev extra")
FORM = "Content-Type: multipart/form-data; boundary=b"


def post(address, photo, path="segment", **options):
    files = {"photo": ("a.jpg", photo)} | options.pop("files", {})
    return httpx.post(f"{address}/v1/{path}", files=files, timeout=60, trust_env=False, **options)


def get(address, path, **options):
    return httpx.get(address + path, trust_env=False, timeout=60, **options)


def begin_upload(address, *headers):
    host, port = address.removeprefix("http://").split(":")
    connection = socket.create_connection((host, int(port)), timeout=60)
    lines = ["POST /v1/segment HTTP/1.1", f"Host: {host}", FORM, *headers, "", ""]
    connection.sendall("\r\n".join(lines).encode())
    return connection


@pytest.fixture(scope="module")
def jpeg(drawing):
    return encoded(drawing, "JPEG")


def test_json_and_pictures_are_those_of_the_python_api(address, jpeg):
    expected, answer = tongueseg.segment(jpeg), post(address, jpeg).json()
    assert (answer["found"], answer["box"]) == (True, list(expected.box))
    assert answer["polygons"] == [expected.polygons[0].tolist()]
    assert answer["confidence"] == pytest.approx(expected.confidence, abs=1e-4)
    pictures = {"mask": expected.mask, "cutout": expected.cutout(), "overlay": expected.overlay()}
    for output, picture in pictures.items():
        response = post(address, jpeg, params={"output": output})
        assert response.headers["content-type"] == "image/png"
        assert np.array_equal(opened(BytesIO(response.content)), picture)


def test_no_tongue_is_an_answer(address):
    wall = encoded(BLANK, "PNG")
    answer = post(address, wall).json()
    assert (answer["found"], answer["box"], answer["polygons"]) == (False, None, [])
    assert post(address, wall, params={"output": "mask"}).headers["x-tongue-found"] == "false"
    assert post(address, wall, "measure").json()["measurements"] is None


def test_measuring_and_hints(address, jpeg, drawing, truth):
    mask = {"mask": ("m.png", encoded(truth, "PNG"))}
    answer = post(address, jpeg, "measure", files=mask, params={"pixels_per_mm": 5}).json()
    assert answer["measurements"] == tongueseg.measure(jpeg, truth, pixels_per_mm=5)
    assert post(address, jpeg, "measure", params={"zones": "1,1,1"}).status_code == 422
    dark = post(address, encoded(drawing // 3, "JPEG"), params={"hints": True}).json()
    assert "underexposed" in dark["hints"]


def test_bad_input_names_its_cause(address, jpeg):
    header = b"IHDR" + struct.pack(">2I5B", 12000, 12000, 8, 2, 0, 0, 0)
    huge = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + zlib.crc32(header).to_bytes(4) + b"\0\0\0\0IDAT"
    for photo, status, cause in [
        (b"", 422, "empty"),
        (b"http://127.0.0.1/a.jpg", 422, "not an image"),
        (jpeg[:3000], 422, "truncated"),
        (huge, 413, "megapixels"),
    ]:
        response = post(address, photo)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    with httpx.Client(base_url=address, trust_env=False) as client:
        assert client.post("/v1/segment", content=jpeg).status_code == 415
        assert "no photo" in client.post("/v1/segment", files={"image": jpeg}).text
        assert "repeated" in client.post("/v1/segment", files=[("photo", jpeg)] * 2).text
        garbled = client.post("/v1/segment", content=b"x", headers=dict([FORM.split(": ")]))
        assert garbled.status_code == 400


def test_a_large_upload_is_refused_before_it_ends(address):
    with begin_upload(address, f"Content-Length: {10**10}") as connection:
        assert b" 413 " in connection.recv(99)
    with begin_upload(address, "Transfer-Encoding: chunked") as connection:
        start = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n'
        connection.sendall(b"%x\r\n" % 10**9 + start + bytes(limits.UPLOAD_BYTES))
        assert b" 413 " in connection.recv(99)


def test_overload_is_refused_while_health_answers(serving, jpeg):
    with serving() as address:
        with ExitStack() as stack:
            for _ in range(limits.QUEUE):
                waiting = begin_upload(address, "Content-Length: 9", "Expect: 100-continue")
                assert b" 100 " in stack.enter_context(waiting).recv(99)
            assert post(address, jpeg).status_code == 503
            assert get(address, "/health").json()["status"] == "ok"
        assert any(post(address, jpeg).status_code == 200 for _ in range(20))


def test_each_of_32_clients_gets_its_own_answer(address, drawing):
    photos = [encoded(np.roll(drawing, 8 * n - 128, axis=1), "JPEG") for n in range(32)]
    with ThreadPoolExecutor(32) as pool:
        boxes = list(pool.map(lambda photo: post(address, photo).json()["box"], photos))
    assert boxes == [list(tongueseg.segment(photo).box) for photo in photos]


def test_other_sites_are_kept_out(address, jpeg):
    assert get(address, "/health", headers={"Host": "site.example"}).status_code == 400
    for origin in ("http://site.example", "null", "http://127.0.0.1:1"):
        response = post(address, jpeg, headers={"Origin": origin})
        assert (response.status_code, "access-control-allow-origin" in response.headers) == (403, 0)
    assert post(address, jpeg, headers={"Origin": address}).status_code == 200


def test_a_token(serving, jpeg):
    pytest.importorskip("fastapi", reason="needs the server extra")
    refused = run("serve", "--host", "0.0.0.0")
    assert (refused.code, "needs a token" in refused.err) == (2, True)
    with serving("--token", "long-enough") as address:
        tokens = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer long-enough"}]
        assert [post(address, jpeg, headers=t).status_code for t in tokens] == [401, 401, 200]


def test_no_upload_touches_the_disk(serving, drawing):
    no_files = "import tempfile; tempfile.TemporaryFile = tempfile.mkstemp = None"
    with serving(first=no_files) as address:
        assert post(address, encoded(np.tile(drawing, (2, 2, 1)), "BMP")).json()["found"]


def test_openapi_describes_the_form(address):
    described = get(address, "/openapi.json").json()["paths"]["/v1/segment"]["post"]
    assert described["requestBody"]["content"]["multipart/form-data"]["schema"]["required"] == [
        "photo"
    ]
    assert get(address, "/docs").status_code == 404


@pytest.mark.parametrize(
    "query", ["measure?pixels_per_cm=4", "segment?ouput=mask", "measure?angle=1&angle=2"]
)
def test_an_unknown_or_repeated_option_is_refused(address, jpeg, query):
    answer = post(address, jpeg, query)
    assert answer.status_code == 422
    assert "the option" in answer.json()["detail"]


def test_a_sent_mask_is_checked(address, jpeg, truth):
    for mask, cause in ((encoded(~truth, "PNG"), "inverted"), (jpeg, "shades of a photo")):
        answer = post(address, jpeg, "measure", files={"mask": ("mask", mask)})
        assert answer.status_code == 422
        assert cause in answer.json()["detail"]
