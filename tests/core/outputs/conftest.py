from support.gallery import gallery, gallery_location, postgres_url  # noqa: F401
from support.outputs import broker, certificate, fast_retries, receiver  # noqa: F401
