"""Find the text that a viewer does not show: geometry names suspects, and rendering judges them."""
