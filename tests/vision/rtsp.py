"""A camera on loopback: just enough RTSP to send H.264 over TCP, and to hang up when told."""

import struct
import threading
from itertools import count
from socketserver import StreamRequestHandler, ThreadingTCPServer

import av

_DESCRIPTION = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"


class RtspCamera(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, image):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"rtsp://user:secret@127.0.0.1:{self.server_address[1]}/main"
        self.plays, self._hang_up = 0, threading.Event()
        self.cut_and_show(image)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def cut_and_show(self, image):
        encoder = av.CodecContext.create("libx264", "w")
        encoder.width, encoder.height, encoder.pix_fmt = *image.size, "yuv420p"
        encoder.options = {"tune": "zerolatency", "crf": "25", "threads": "1"}
        [packet] = [*encoder.encode(av.VideoFrame.from_image(image).reformat(format="yuv420p")), *encoder.encode()]
        self.units = [unit.rstrip(b"\0") for unit in bytes(packet).split(b"\0\0\1")[1:]]
        hung_up, self._hang_up = self._hang_up, threading.Event()
        hung_up.set()

    def play(self, send):
        self.plays += 1
        hang_up, units, numbers = self._hang_up, self.units, count()
        for frame in count():
            for unit in units:
                header = struct.pack(">BBHII", 0x80, 96 | 0x80 * (unit is units[-1]), next(numbers), frame * 4500, 1)
                send(b"$\0" + struct.pack(">H", len(header + unit)) + header + unit)
            if hang_up.wait(0.05):
                return

    def handle_error(self, *_):
        """The client hanging up is no fault."""


class _Handler(StreamRequestHandler):
    def handle(self):
        while request := self.rfile.readline().decode():
            headers = dict(line.decode().strip().split(": ", 1) for line in iter(self.rfile.readline, b"\r\n"))
            body = _DESCRIPTION if request.startswith("DESCRIBE") else ""
            self.wfile.write(
                f"RTSP/1.0 200 OK\r\nCSeq: {headers['CSeq']}\r\nSession: 1\r\nContent-Type: application/sdp\r\n"
                f"Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            if request.startswith("PLAY"):
                return self.server.play(self.wfile.write)
        return None
