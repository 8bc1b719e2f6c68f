"""The model listener: from a phrase, the dialog before it and the objects, to the one meant.

No generator may consult it, or it would mark its own work. So it comes after them in the layers.
"""
