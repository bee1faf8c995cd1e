from agentkit.ui.settings.page import draw
from agentkit.ui.shell import page

page(draw)
