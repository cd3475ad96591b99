"""A desktop window that shows one picture after another."""

import tkinter

from gamecore.pictures import svg_to_png

WIDEST = 1320


class Window:
    def __init__(self, title: str) -> None:
        self._root = tkinter.Tk()
        self._root.title(title)
        self._root.protocol("WM_DELETE_WINDOW", self.close)
        self._label = tkinter.Label(self._root, borderwidth=0)
        self._label.pack()
        self._width = min(WIDEST, self._root.winfo_screenwidth(), int(1.2 * self._root.winfo_screenheight()))
        self.is_open = True

    @classmethod
    def open(cls, title: str) -> "Window | None":
        """Open a window, if a screen answers."""
        try:
            return cls(title)
        except tkinter.TclError:
            return None

    def show(self, picture: str) -> None:
        """Show a picture, unless the user has closed the window: the game then goes on unseen."""
        if self.is_open:
            # Tk drops an image that Python no longer holds.
            self._image = tkinter.PhotoImage(master=self._root, data=svg_to_png(picture, self._width))
            self._label.configure(image=self._image)
            self._root.update()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._root.destroy()
