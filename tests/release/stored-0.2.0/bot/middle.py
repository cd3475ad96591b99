from choosing import middle_of


class Bot:
    def act(self, view):
        return middle_of(view.action_mask.nonzero()[0])
