"""How an agent is fitted: one kind of run, whose method is PPO or the planner's self-play."""

from gamecore.namesakes import folders_of_namesakes, share_name
from gamecore.packages import require_whole_install

require_whole_install()
share_name("agents")
__path__ += folders_of_namesakes(__name__)

from training.exploitation import exploit  # noqa: E402
from training.trainer import train  # noqa: E402

__all__ = ["exploit", "train"]
