"""The pages in WARC, WACZ, MHTML and ZIP files, each with the assets that the archive holds."""

from midashi.archives.contents import ArchivedPage, Contents, is_archive_name, read_archives

__all__ = ["ArchivedPage", "Contents", "is_archive_name", "read_archives"]
