"""What a system that only chooses frames can say of a target, without the speaker's help.

Nothing here draws on the target's phrase, or on anything after it. Only its case is taken over.
"""

from dataclasses import replace

from pipeline.corpus.dialog import Dialog
from pipeline.discourse.analysis import analysed_mentions
from pipeline.generation.modifiers import true_modifier
from pipeline.generation.realization import PhraseMaterial, declined
from pipeline.generation.slots import Neighbours
from pipeline.generation.usage import Recollection, Usage


def own_materials(dialog: Dialog, usage: Usage) -> dict[str, PhraseMaterial]:
    """By item. `usage` must know the training dialogs alone."""
    vocabulary, scene, materials = usage.vocabulary, dialog.scene, {}
    # A parser has seen the whole unit, and so perhaps the phrase.
    unparsed = replace(dialog, mentions=tuple(replace(m, parsed=None) for m in dialog.mentions))
    recollection = Recollection(usage, dialog, usage.analysed_mentions(unparsed))
    for target in analysed_mentions(dialog, usage.settings, vocabulary):
        if target.left_out:
            continue
        said, onset = target.mention, target.mention.span.start
        row = scene.describe(said.referent, said.speaker, onset)
        known = recollection.by(said.referent, dialog.words[said.speaker][target.begins].span.start)
        true = true_modifier(row, scene, dialog.words, onset, scene.pose_at(onset), vocabulary)
        around = Neighbours(dialog, said.speaker, target.begins, said.last, vocabulary)
        material = PhraseMaterial(
            category=row.category if row else "",
            modifier=known.modifier or usage.for_like_objects(row) or true,
            noun=known.noun,
            slot=around.slot_so_far(target.phrase.preposition).for_object(row),
        )
        if cases := vocabulary.lexicon.inflection.cases:
            # Always one, since several or none would hint at the speaker's form.
            case = next((cell.case for cell in around.slot(target.phrase, said).cells), cases[0])
            material = declined(material, case, usage.gender_of, vocabulary.lexicon)
        materials[target.item] = material
    return materials
