# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do language models learn AAB, ABA and ABB?
#
# Listen to *ga ti ga, li na li, ni gi ni*. In each triple the first syllable comes back in third place, a pattern that
# is written ABA. *Wo fe wo* is made of new syllables and fits the pattern, while *wo fe fe* (ABB) and *wo wo fe* (AAB)
# do not. Seven-month-old infants were reported to notice the difference {cite:p}`marcus1999`, and that became a classic
# argument that the mind is built to learn rules. Does a language model notice it, having learnt only to predict text?
#
# Lukas Thoma put the question to BERT, XLNet and GPT-2 in his thesis *Primitive Rule Learning in Deep Neural Language
# Models*, and concluded that none of them does {cite:p}`thoma2022,thomaroth2022`. This book reproduces that work and
# carries it further. A model reads sixteen triples of one pattern, the *primes*. We then measure how much more probable
# it finds a new triple of that pattern than it would after primes of another. We give the gain in *bits*, where one bit
# doubles a probability, and each ± is a 95% interval.

# %% tags=["parameters", "hide-input"]
bert_model = "google-bert/bert-large-uncased"  # or a smaller one in its place
max_cycles = 768  # of any run
items = 150  # of the NPI study
seed = 0  # chooses the stimuli
device = "auto"  # or cpu, cuda, mps

# %%
import pandas as pd

from asrlib.analysis.effects import OVERALL, RULE
from asrlib.publish.page import figure, plain, say
from studies import bert_large, npi, npi_controls, rivals, thesis_plots, transfer
from studies.archive_statistics import archive_statistics
from studies.claims import Claims, absent, exceeds, positive
from studies.conditions import by_item
from studies.headlines import headlines
from studies.prose import percent
from studies.summaries import as_in_chapter
from studies.thesis import table_agreement
from studies.transfer import FAMILIAR, INNATE, NEW, SAMENESS_FIRST
from studies.trigram_effects import choice_accuracy

gpt2, bert = headlines(bert_model, max_cycles, seed, device)
claim = Claims("findings", globals(), *gpt2.survey.notices, *bert.survey.notices)
tables = table_agreement(archive_statistics().cells).query("recomputed > 0")
misread, corrected = (gpt2.effect(protocol=protocol)[OVERALL] for protocol in ("thesis", "corrected"))
varied = gpt2.varied_effects[OVERALL]
long_run = as_in_chapter("bert-large", bert_large.results, device)["thesis"][RULE]
strict = as_in_chapter("rivals", rivals.results, device).strict
upbringings = as_in_chapter("transfer", transfer.results, device)
teaching = {"familiar words": upbringings.effect("sameness", FAMILIAR), NEW: upbringings.effect("sameness", NEW)}
teaching |= {arm: upbringings.extra_loss(arm) for arm in (SAMENESS_FIRST, INNATE)}
misplaced = as_in_chapter("npi-human", npi_controls.results, device)
(sentences,) = npi.results([bert_model], items, device).values()
illusion = npi.illusion(by_item(sentences))["illusion"]

# %%
say(
    claim(
        tables["equal"].equals(tables["printed"]) and absent(misread) and positive(corrected, gpt2.effect()[RULE]),
        f"""**The thesis's numbers reproduce, but GPT-2 does pick up the pattern.** All {len(tables)} tables whose raw
        data are public come out to the printed digit. Thoma himself distrusted his results for GPT-2, and rightly: its
        output was [read one position late](replication.ipynb). Read at the right place,
        [it gains {corrected} bits](results-gpt2.ipynb) where it had seemed to gain nothing. XLNet we could not
        rerun.""",
        {"GPT-2 as the thesis read it": misread, "corrected": corrected},
    ),
    claim(
        exceeds(varied, corrected) and choice_accuracy(gpt2.varied).high < 2 / 3 and positive(long_run),
        f"""**The effect is a leaning, and its size depends on the primes and the model.** The thesis repeats four
        primes. After [sixteen different ones](variety.ipynb) GPT-2 gains {varied} bits, and even then it favours the
        primed pattern in only {percent(choice_accuracy(gpt2.varied))} of cases. BERT-large
        [tells AAB from ABB too](bert-large.ipynb), but by just {long_run} bits, over {long_run.n:,} draws
        of the stimuli.""",
        {"GPT-2 with varied primes": varied, "BERT-large, AAB against ABB": long_run},
    ),
)

# %%
figure(
    "Figure A",
    "The gain of a new triple from primes of its own pattern, in the thesis's experiment, with 95% intervals over "
    "draws of the stimuli. The second panel keeps to AAB against ABB, which a habit of copying cannot tell apart. "
    "“Published” is computed from the thesis's raw data. BERT-large's longer runs are not shown.",
    thesis_plots.effects_by_model(pd.concat([gpt2.from_every_source(), bert.from_every_source()])),
)

# %%
weak, strong = next(iter(strict)), next(reversed(strict))
say(
    claim(
        positive(strict[strong]) and absent(strict[weak]),
        f"""**Passing the infants' test does not prove a rule.** Habits as simple as doubling the word after a pause
        pass it too. In [a design that defeats five such habits](rivals.ipynb), the more recent {plain(strong)} still
        gains {strict[strong]} bits, so it does register where a repetition stands. For {plain(weak)} that remains
        unproven ({strict[weak]}).""",
        strict,
    ),
    claim(
        teaching["familiar words"].low > 1
        and absent(teaching[NEW], teaching[INNATE])
        and positive(teaching[SAMENESS_FIRST]),
        """**Teaching the rule first did not help a model to learn English.** The thesis had hoped that it would, but
        [our small networks](transfer.ipynb) learnt the rule only for the words on which they were taught, and then
        needed more text than untaught ones. Much larger networks might fare differently.""",
        teaching,
    ),
    claim(
        positive(illusion, *misplaced.gain("no").values(), *misplaced.gain("never").values()),
        f"""**On real grammar, the models err much as people do, but not quite.** Readers can mistake a misplaced *no*
        for the negation that a word like *ever* needs. {{cite:t}}`shin` first found BERT immune to this illusion, and
        later reported a mild one {{cite:p}}`shin2023`. [We find it too](npi-illusion.ipynb), on model-written
        sentences. The misplaced word lowers {bert.name}'s *surprisal* at *ever*, which is its improbability in bits,
        by {illusion}. [Unlike people](npi-human.ipynb), the models are also swayed by a misplaced *never*.""",
        {f"the illusion in {bert.name}": illusion},
    ),
)

# %% [markdown]
# The infants' result is itself now in doubt, since two large replications did not find it
# {cite:p}`geambasu2023,visser2025`. So we ask what the models do, and do not grade them against infants. The [general
# discussion](general-discussion.ipynb) says what we take it all to show.
#
# The questions and the original designs are Thoma's, and Shin and Song's. They had no part in this book, and its errors
# are ours.
#
# ## Ways in
#
# - **To read it as a paper**, go on to the [introduction](../book/introduction.md). The [glossary](../book/glossary.md)
#   explains the terms.
# - **To compare it with the thesis**, read chapters 1 to 7, which follow its outline, or use the [index of its figures
#   and tables](../book/thesis-index.md).
# - **To try your own model, grammar or sentences**, follow a [walk-through](../book/manual/walkthroughs.md). Every
#   number about our results is computed by the page that shows it.
#
# ## Things to try
#
# - The thesis's experiment from other stimuli, with a BERT that is small enough to take minutes:
#   `asrlib chapter findings -p seed 1 -p max_cycles 4 -p bert_model distilbert/distilbert-base-uncased`.
