"""A report's sections, one for each question that a designer has. One with nothing to show is left out."""

from agents.stats.estimate import Estimate
from kreeda.lab.analysis import measures, sentences
from kreeda.lab.analysis.examples import endless_file, example_of
from kreeda.lab.analysis.flaws import HELD, OPEN, is_dead
from kreeda.lab.analysis.headlines import claims_tried, is_essential
from kreeda.lab.analysis.measures import Group
from kreeda.lab.design.experiments import TABLE
from kreeda.lab.design.lineups import MAIN
from kreeda.lab.report.figures import Figures
from kreeda.reports import Cell, plots

MOST_IN_DETAIL = 4  # variants that get a picture or table of their own
MOST_ROWS_OPEN = 12
LONGEST_SHOWN = 0.995  # of games, in the plot of lengths


class Questions(Figures):
    @property
    def in_detail(self) -> list[int]:
        return self.analysis.baseline_first[:MOST_IN_DETAIL]

    def fairness(self) -> None:
        analysis = self.analysis
        self.page.section("Who wins")
        groups = [one for one in self.groups if one.unit == "share" and (one.subject or one is measures.AGENTS)]
        groups.sort(
            key=lambda group: (
                -max(
                    (abs(f.effect.size) for f in analysis.imbalances if f.group is group),
                    default=0,
                )
            )
        )
        for group in groups:
            self.plot(group, "% of finished games won", "A dashed line is the fair share.")
            if len(self.names) > 1 and analysis.tiers[1:] and (names := self.names_in(group)):
                pictures = [
                    (self.intervals(group, names, self.by_tier(number), "% of finished games won"), self.names[number])
                    for number in self.in_detail
                ]
                self.page.figures(pictures, folded_under="Among other players")
        if not any(map(self.names_in, groups)):
            self.page.paragraph("Too few games were finished to say.")

    def ways_to_win(self) -> None:
        analysis, page = self.analysis, self.page
        page.section("How it is won")
        for number in self.in_detail:
            if not (patterns := analysis.patterns[number]):
                continue
            page.heading("The last turn" + (f" with {self.names[number]}" if len(self.names) > 1 else ""))
            examples = [example_of(analysis, number, pattern) for pattern in patterns]
            rows = [
                [Cell(str(one), f"kreeda replay {example.file}"), _cell(measures.CAPPED, one.share)]
                for one, example in zip(patterns, examples, strict=True)
            ]
            page.table(["Deeds in this order, perhaps with others between", "share of games"], rows)
            is_first = number == self.in_detail[0]
            if is_first:
                page.paragraph("One such turn went like this:")
            page.items(examples[0].last_turn(), folded_under="" if is_first else "Read one such turn")
        page.heading("Sudden wins and stalling")
        self.table([measures.ONE_TURN_WINS, measures.EARLY_WINS, measures.HELD_BACK, measures.STALLED, measures.CAPPED])

    def house_rules(self) -> None:
        tallies = self.analysis.totals.tallies
        endless = [number for number in self.numbers if tallies[number].endless_turns]
        if not (endless or any(map(self.names_in, measures.OF_HOUSE_RULES))):
            return
        self.page.section("The house rule at work")
        for number in endless:
            self.page.paragraph(
                f"To see an endless turn with {self.names[number]}, run kreeda replay {endless_file(number)}, and give"
                " it the rule's file with --house-rules."
            )
        ruled = [number for number in self.numbers if self.analysis.variants[number].game.house_rules]
        for group in measures.OF_HOUSE_RULES:
            estimates = [self.analysis.estimates(number, group) for number in ruled]
            names = [
                name
                for name in self.names_in(group)
                if group.compared or any(name in found and found[name].value for found in estimates)
            ]
            if rows := [[name, *(self.cell(number, group, name) for number in ruled)] for name in names]:
                folded = group.title if len(rows) > MOST_ROWS_OPEN else ""
                self.page.table([group.title, *(self.names[number] for number in ruled)], rows, folded_under=folded)

    def what_matters(self) -> None:
        if not any(map(self.names_in, (measures.MECHANICS, measures.CARD_VALUES, measures.PLAYED))):
            return
        self.page.section("What matters")
        worths = self.analysis.estimates(self.analysis.baseline, measures.MECHANICS)
        names = sorted(self.names_in(measures.MECHANICS), key=lambda name: -worths[name].value if name in worths else 0)
        self.plot(measures.MECHANICS, "points of win chance", "One seat may not use it, and all others may.", names)
        for number in self.in_detail:
            worths, par = (
                self.analysis.estimates(number, measures.MECHANICS),
                1 / self.analysis.variants[number].game.players,
            )
            for label, test in (
                ("These agents rely on", is_essential),
                ("Worth nothing, or next to nothing", is_dead),
            ):
                if found := [name for name, worth in worths.items() if test(worth, par)]:
                    self.page.paragraph(
                        f"{label}{f', with {self.names[number]}' if len(self.names) > 1 else ''}: {', '.join(found)}."
                    )
        how = f"After setup, one seat {self.analysis.listeners[0].gift_method}."
        self.plot(measures.CARD_VALUES, "points of win chance", how)
        self.plot(measures.PLAYED, "times a game", "Only cards that are played for their power are counted.")

    def tension(self) -> None:
        self.page.section("Is it tense?")
        if self.names_in(measures.WINNER_CHANCE):
            self.table(
                [
                    measures.DECIDED_ROUND,
                    measures.AFTER_DECIDED,
                    measures.FAVOURITE_WINS,
                    measures.FAVOURITE_CHANGES,
                    measures.LONG_SHOTS,
                    measures.MATTERING,
                    measures.MATTERING_SHARE,
                ]
            )
            self.page.paragraph(
                "A game is decided in the last round that its winner begins with a chance under"
                f" {measures.DECIDED_CHANCE:.0%}. A decision matters if its best deed is"
                f" {100 * measures.STAKE_THAT_MATTERS:.0f} points above the next best."
            )
        if self.names_in(measures.LEAD_CHANGES):
            self.page.heading("The lead, as the table shows it")
            self.table([measures.FIRST_LEADER_WINS, measures.COMEBACKS, measures.LEAD_CHANGES])
        self._length()

    def luck_and_skill(self) -> None:
        analysis = self.analysis
        if not any(map(self.names_in, (measures.SKILL, measures.LUCK))):
            return
        self.page.section("Luck or skill?")
        sources = [name for name in self.names_in(measures.LUCK) if any(
            (one := analysis.estimate(n, measures.LUCK, name)) and one.variance for n in self.numbers)]  # fmt: skip
        remark = "The rest is the players' choices, and luck that the planner cannot see."
        self.plot(measures.LUCK, "% of the variance of wins", remark, sources)
        remark = "One stronger agent plays against copies of the weaker. Near zero, luck decides between them."
        self.plot(measures.SKILL, "points above the fair share", remark)
        for number in self.in_detail if analysis.fits else ():
            if levels := analysis.skill_levels(number):
                low, high = levels.interval()
                self.page.paragraph(
                    f"With {self.names[number]} there are {levels.value:.1f} distinct levels of skill"
                    f" ({max(1, low):.1f} to {high:.1f}) from a beginner to the planner, where each wins twice as"
                    " often as the one below."
                )

    def board(self) -> None:
        pictures = []
        for number in self.in_detail:
            visits = {name: one.value for name, one in self.analysis.estimates(number, measures.VISITS).items()}
            if visits and (svg := self.analysis.listeners[number].heat_map(visits)):
                caption = f"{sentences.capital(self.names[number])}: where a seat's pieces stand when its turn begins."
                pictures.append((svg, caption + self.dependence(measures.VISITS, number)))
        if pictures or self.analysis.boards:
            self.page.section("The board")
            self._shuffled_boards()
            self.page.figures(pictures)

    def planner(self) -> None:
        if not any(fit.games for fit in self.analysis.fits):
            return
        self.page.heading("Has the planner levelled off?")
        rows = [
            [
                name,
                sentences.capital(
                    fit.doubt() or ("yes" if fit.has_levelled_off else "not shown" if fit.games else "not fitted")
                ),
                f"{fit.games:,}",
                *(_cell(measures.FIT_GAIN, gain) for gain in (fit.over_start, fit.over_halfway)),
                "as they began" if fit.kept_start or not fit.games else "fitted",
            ]
            for name, fit in zip(self.names, self.analysis.fits, strict=True)
        ]
        headers = ["", "", "games of self-play", "gain from all of them", "from the second half", "weights that played"]
        self.page.table(headers, rows, text_columns=2)

    def _shuffled_boards(self) -> None:
        analysis, boards = self.analysis, self.analysis.boards
        if not boards:
            return
        numbers, part = range(len(boards.conditions)), analysis.shuffled_part
        self.page.heading(f"Does it hold on the real {part}?")
        self.page.paragraph(
            f"Our {part} is a reconstruction, so the summary's findings were tried on {len(numbers)} shuffled"
            f" {part}s that agree with the rule book, for {boards.games[TABLE, MAIN]:,} games each. A finding holds on"
            " one if its whole 95% interval there lies where the finding says."
        )
        rows = []
        for claim in claims_tried(analysis):
            verdicts = [claim.outcome(boards, number) for number in numbers]
            values = [one.value for number in numbers if (one := claim.estimate(boards, number))]
            limit, side = claim.bound, "over" if claim.sign > 0 else "under"
            what = claim.group.phrase.format(measures.spoken(claim.group, claim.name))
            rows.append(
                [
                    f"{sentences.capital(what)} is {side} {sentences.amount(claim.group, limit)}"
                    + f" among {analysis.among(claim.tier)}",
                    self.cell(analysis.baseline, claim.group, claim.name, claim.tier),
                    " to ".join(sentences.amount(claim.group, pick(values)) for pick in (min, max) if values),
                    Cell(
                        f"{verdicts.count(HELD)} of {len(verdicts)}",
                        f"{verdicts.count(OPEN)} {OPEN}" if OPEN in verdicts else "",
                    ),
                ]
            )
        self.page.table(["Finding", f"our {part}", f"shuffled {part}s", "held on"], rows)

    def _length(self) -> None:
        self.page.heading("Game length")
        longest = max(self.analysis.rounds_quantile(number, LONGEST_SHOWN) for number in self.numbers)
        rounds = range(1, longest + 1)
        for numbers in self.batches():
            lengths = {self.names[number]: self.analysis.totals.tallies[number].lengths for number in numbers}
            series = {
                name: (rounds, [100 * seen[n] / self.analysis.games for n in rounds]) for name, seen in lengths.items()
            }
            self.page.figure(plots.lines(series, "rounds", "% of games"), "How many rounds the games took.")
        shares = (0.1, 0.5, 0.9, 1.0)
        rows = [
            [name, self.cell(number, measures.ROUNDS), *(self.analysis.rounds_quantile(number, s) for s in shares)]
            for number, name in enumerate(self.names)
        ]
        self.page.table(["Rounds", "mean", "a tenth end by", "half by", "nine tenths by", "longest"], rows)


def _cell(group: Group, estimate: Estimate | None) -> Cell:
    return Cell(sentences.amount(group, estimate.value), sentences.span(group, estimate)) if estimate else Cell("–")
