from contextlib import contextmanager


class Accelerator:
    def __init__(self, loop, *_):
        self.loop, self.speed, self.notes = loop, "plain", []

    @contextmanager
    def engaged(self):
        yield self.loop.advance
