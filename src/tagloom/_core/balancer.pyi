from typing import final

from tagloom._core.events import EventDriver

@final
class Balancer(EventDriver): ...
