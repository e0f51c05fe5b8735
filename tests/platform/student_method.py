"""A method that needs another variant, and is a copy of it."""

from acton.methods.tan import Tan


class Student(Tan):
    def prepare(self, bank, upstream):
        self.load_state_dict(upstream["teacher"].state_dict())
