from dataclasses import replace

import oed

bandit = oed.load("bandit")
study = bandit.replace(trials=12, flow=replace(bandit.flow, rest_every=6))
