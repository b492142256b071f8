"""The experiments of the content-distance paper (§4), on any pages."""
