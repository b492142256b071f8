from midashi.archives.capture import Capture, Response

__all__ = ["Capture", "Response"]
