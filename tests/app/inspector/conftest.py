from support.inspector import astronaut_gallery, open_inspector, panning_video  # noqa: F401
