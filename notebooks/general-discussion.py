# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # General discussion
#
# We set out to check a finding that language models do not learn the simplest of abstract rules. We end with a less
# tidy answer. Most of the models that we tried do carry a pattern over to new words, but they differ in *what* they
# carry over, and the classic test cannot tell these abilities apart.

# %% tags=["parameters", "hide-input"]
device = "auto"  # or cpu, cuda, mps, for any run of the earlier chapters that is not yet stored

# %%
import pandas as pd

from asrlib.analysis.effects import RULE
from asrlib.publish.page import plain, say, table
from studies import bert_large, npi_controls, rivals, size, transfer
from studies.claims import Claims, absent, exceeds, positive
from studies.summaries import as_in_chapter
from studies.transfer import FAMILIAR, INNATE, NEW, SAMENESS_FIRST

claim = Claims("general-discussion", globals())
effect, strict = as_in_chapter("rivals", rivals.results, device)
sizes = {name: terms[RULE] for name, terms in as_in_chapter("size", size.results, device).effects.items()}
bert = as_in_chapter("bert-large", bert_large.results, device)["varied"][RULE]
teaching = as_in_chapter("transfer", transfer.results, device)
misplaced = as_in_chapter("npi-human", npi_controls.results, device)
no, never, most = (misplaced.gain(word).values() for word in ("no", "never", "most"))
weak, strong = next(iter(strict)), next(reversed(strict))

# %% [markdown]
# ## What the models learn
#
# It helps to think of three steps. A learner may notice that words are being repeated, and expect more repetition. It
# may notice what *precedes* a repetition, such as a pause, which is enough to tell AAB from ABB. Or it may register at
# which place of a string the repetition stands, however long the string and whatever its rhythm. Only the last deserves
# to be called a rule.

# %%
evidence = {"BERT-large": {RULE: bert}} | {
    name: {RULE: effect[name, "aab-abb"], "without the pause": effect[name, "aab-abb-no-pause"], "strictest test": each}
    for name, each in strict.items()
}
table(
    "Table A",
    "How far three models get with varied primes of whole words, in bits with 95% intervals. The strictest test is "
    "ABBCD against ABCCD with wide gaps. BERT-large was given only the first design.",
    pd.DataFrame({name: {test: str(each) for test, each in found.items()} for name, found in evidence.items()}).T,
)

# %%
say(
    claim(
        positive(bert, strict[strong])
        and exceeds(effect[weak, "aab-abb"], bert)
        and absent(strict[weak])
        and strict[strong].high < effect[strong, "aab-abb"].low / 2,
        f"""BERT-large barely reaches the second step. {plain(weak)} stands firmly on it, and we cannot show that it
        gets further. {plain(strong)} reaches the third, although even there the greater part of its effect on AAB
        against ABB needs no more than a habit. So the thesis was wrong that these models have nothing of the kind, and
        close to right that its own subjects lack the rule.""",
    ),
    claim(
        all(effect[name, "aab-abb-no-pause"].high < effect[name, "aab-abb"].low / 4 for name in strict),
        """What the models have is also tied to the way that text is laid out. Take away the pause between the triples,
        and nearly all of the effect goes, although the repetitions come as regularly as before. It is carried by
        [a few attention heads](patching.ipynb), and seems to be a matter of continuing a list whose items look alike.
        That is a useful skill for predicting text, and need have nothing to do with grammar.""",
    ),
)

# %% [markdown]
# ## Where it comes from

# %%
compared = ["BERT-base", "ModernBERT-base", "GPT-2", "SmolLM2-135M"]
say(
    claim(
        set(compared) <= set(sizes)
        and exceeds(sizes["ModernBERT-base"], sizes["BERT-base"])
        and exceeds(sizes["SmolLM2-135M"], sizes["GPT-2"]),
        """No model here was built to detect sameness, so what they have came from predicting text. It
        [grows with size](size.ipynb) within a family of left-to-right models, but size is not the main thing. Among
        models of about the same size, ModernBERT is far ahead of BERT, and SmolLM2 of GPT-2. The newer models read
        much more text, of other kinds, and their architecture differs too. We cannot say which of these matters.""",
    ),
    claim(
        absent(teaching.effect("sameness", NEW), teaching.effect("text", FAMILIAR), teaching.extra_loss(INNATE))
        and positive(teaching.extra_loss(SAMENESS_FIRST)),
        """The thesis hoped that the dependence might run the other way, with sameness as a foundation for language.
        [Our attempt](transfer.ipynb) gives that no support. Taught on its own, the rule stayed with the words of the
        lesson and did not survive the reading that followed, and a built-in detector did not measurably speed
        the learning of English. The networks were tiny, and English makes little grammatical use of repetition, so this
        is one failed attempt and no refutation.""",
    ),
)

# %% [markdown]
# ## Are they like us?
#
# The likeness to people is real at the level of a single contrast, and it thins as the design gets richer. That is the
# common lesson of the book's two studies.

# %%
say(
    claim(
        positive(*no, *never) and all(map(exceeds, no, most)),
        """In the [classic experiments](classics.ipynb), the left-to-right models tell AAB from ABB as Marcus's infants
        did, and are hindered by the variety that helped Gómez's adults. With [negative polarity](npi-human.ipynb), the
        models fall for the illusion with the quantifiers that cause it in people, and then also with a word that does
        not. In both cases the first test alone would have suggested a shared mechanism.""",
    )
)

# %% [markdown]
# Nor does any of this settle the dispute with which we began. That a statistical learner can come to use an abstract
# pattern shows that no special machinery for it has to be built in. But these learners read far more than a child hears
# in growing up, and an infant of seven months has heard very little. Whether infants have the ability at all is once
# more an open question {cite:p}`geambasu2023,visser2025`.
#
# ## For the next experiment
#
# Three things would have changed our conclusions had we neglected them, and they apply to any study that treats a model
# as a participant.
#
# 1. **Include a control that can fail.** One misplaced token turned a clear effect into none, and only the thesis's
#    control gave it away. A start token can likewise [halve a licensing effect](npi-outside.ipynb).
# 2. **Draw the stimuli many times.** One set of syllables [can give either sign](classics.ipynb), however often its
#    order is shuffled.
# 3. **Build the simplest rival, and run it.** Several habits passed a test that had been designed to require a rule.
#
# ## Limits
#
# Our largest models have some 400 million weights, which is small by today's standards, and XLNet was not rerun. We
# gave the strictest design to only two models, and it leaves one rival standing: a learner that knows whether a
# repetition comes early or late without counting places. Our NPI sentences are model-written and unrated. And
# everything here is in English, or in nonsense made from English tokens. A language that builds words by repetition
# might teach a model much more.
#
# ## Things to try
#
# - The strictest design on your own model: `asrlib grammar abbcd-abccd-wide-gaps --model HuggingFaceTB/SmolLM2-360M`.
