"""A physics sandbox for the stacking game Tokyo Highway.

>>> import tokyo_highway as th
>>> bridge = th.Scenario(steps=[{"road": "r", "size": "long", "on": ["short A3", "short A6"]}])
>>> th.run(bridge).verdict
'stands'

The public surface is listed in `__init__.pyi`. Every module below this one is private, and may change.
"""

import lazy_loader

# Names are imported on first use, so that `highway --help` does not wait for the physics.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
