from support.gallery import gallery, gallery_location, postgres_url, tcp_proxy

__all__ = ["gallery", "gallery_location", "postgres_url", "tcp_proxy"]
