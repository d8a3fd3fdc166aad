import html
import re
import shutil
import subprocess
from pathlib import Path

import docx
import pandas as pd
import pytest
from fake_lab import FakeDisplay, install
from joblib import parallel_config
from stored_studies import add_stand_ins, format_1_study

from penup.analysis.analyze import analyze
from penup.analysis.dataset import study_dataset
from penup.analysis.freezing import freeze_study
from penup.analysis.manuscript import preregistering, procedure
from penup.analysis.manuscript.account import materials_of
from penup.analysis.manuscript.analysis_plan import analysis_paragraphs
from penup.analysis.manuscript.document import Document, Part, page_of
from penup.analysis.manuscript.findings import findings
from penup.analysis.manuscript.methods import methods
from penup.analysis.manuscript.observers import twin_paragraph
from penup.analysis.manuscript.preregistration import _chance_against
from penup.analysis.manuscript.stimuli import stimuli_paragraphs
from penup.analysis.manuscript.word import write_word
from penup.analysis.manuscript.words import PAST
from penup.analysis.plan import protocol_plan
from penup.analysis.report import apa
from penup.analysis.results.assemble import all_results
from penup.experiment.session import run_session
from penup.model.simulate import simulate_study
from penup.protocols.presets import preset
from penup.protocols.records.freeze import read_freeze
from penup.protocols.study import open_study, snapshot

INTERNAL = r"[a-z]_[a-z]|\.(csv|json|toml|py|txt)\b|\bbridge\b|\bbap\b|model [ab]\b|gap\d|None"


def methods_of(study):
    dataset = study_dataset(snapshot(study))
    text = " ".join(p for own in methods(dataset, all_results(dataset)).values() for p in own)
    assert not re.search(INTERNAL, text), text
    return text


def paragraphs_of(path, style="Body Text"):
    found = docx.Document(path).paragraphs
    return [p.text.replace("\N{NO-BREAK SPACE}", " ") for p in found if p.style.name == style]


def page_text(path):
    plain = html.unescape(re.sub(r"<[^>]+>", "", path.read_text(encoding="utf-8")))
    return plain.translate(str.maketrans("²₁₀", "210"))


def test_methods_tell_what_ran_and_not_what_the_protocol_says_today(
    small_study, monkeypatch, tmp_path, edit_protocol
):
    study = small_study()
    checksum = freeze_study(study).checksum
    display = FakeDisplay(
        hz=75, script={"handedness": [(0.1, "2"), (0.2, " ")]}, late_flips=range(0, 9000, 5)
    )
    display.windowed = True
    install(monkeypatch, tmp_path, display)
    run_session(study, "01", windowed=True)
    trials = pd.read_csv(study.folder / "data" / "sub-01" / "trials.csv")
    text = methods_of(edit_protocol(study, session={"deadline_s": 9.0}, analysis={"alpha": 0.1}))
    for fact in (
        "1 wrote with the left hand",
        "hand that they do not write with",
        "1920 × 1080 pixels",
        "from 60 cm",
        "ran in a window",
        f"{(trials['dropped_frames'] > 2).sum()} of those 12 dropped more than 2",
        "Nothing measured whether the task of the motor condition was done",
        "Practice took a median of 2 trials",
        "The traces were synthetic",
        "had 5 s to name",
        f"before the first session, under the SHA-256 checksum {checksum}",
        "the significance level was 0.05 and is now 0.1",
    ):
        assert fact in text
    assert (trials["dropped_frames"] > 2).any()
    assert "frames (none)" not in text
    assert "not done (none)" not in text


def test_a_study_of_the_earlier_release_lists_its_departures(tmp_path):
    text = methods_of(format_1_study(tmp_path))
    assert "the least share of the session asked of a participant was 0.0 and is now 0.75" in text
    assert "catch trial" not in text
    assert not re.search(r"from (\d+) to \1 years|of 1 participants|ANOVA", text)


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("decisive", ["QUEST+", "20 catch trials", "most helped", "one-sided", "other hand"]),
        ("presentation", ["leaves ink", "static picture", "from its picture", "Step 4, a"]),
        ("kinematics", ["constant speed", "fast in curves"]),
        ("pseudo-letters", ["turning or mirroring", "grid of 6 choices", "never written"]),
        ("drawing", ["drawing loops", "as straight in shape"]),
        ("reversed", ["played backwards"]),
        ("gaps", ["% gap"]),
    ],
)
def test_methods_describe_every_preset(small_study, name, facts):
    settings = preset(name).model_dump(mode="json", exclude_defaults=True)
    settings["stimuli"] = settings.get("stimuli", {}) | {"traces_per_letter": 1}
    settings["stimuli"] |= {"letters": ["a", "m", "q"]}
    settings["design"] = settings.get("design", {}) | {"trials_per_letter": 1}
    settings["conditions"] = preset(name).conditions
    study = small_study(**settings)
    protocol, materials = study.protocol, materials_of(study)
    sentences = [
        *stimuli_paragraphs(protocol, materials, PAST),
        procedure.design_paragraph(protocol, materials, PAST),
        twin_paragraph(protocol, materials, PAST),
        *procedure.titration_sentences(protocol, PAST),
        *procedure.trial_sentences(protocol, materials, PAST),
        *analysis_paragraphs(protocol_plan(protocol, materials.choices, materials.factors), PAST),
    ]
    text = " ".join(sentences)
    assert not re.search(INTERNAL, text), text
    assert [fact for fact in facts if fact not in text] == []


def test_simulated_participants_do_nothing_and_their_maker_is_named(small_study):
    study = small_study(simulation={"task_lapse": 0.03})
    visual = study.protocol.model.model_copy(update={"observer": "bridge"})
    simulate_study(study.with_settings(model=visual), 2)
    text = methods_of(study)
    assert "Each was a purely visual model" in text
    assert "No effect of motor simulation was built in" in text
    assert "random answers on 3% of trials" in text
    assert not re.search("squeez|consent|PsychoPy|practis", text)


def test_results_quote_the_planned_contrast_and_methods_the_share_of_items(small_study):
    study = small_study(
        stimuli={"duration_s": [0.4, 0.8], "traces_per_letter": 2},
        design={"trials_per_letter": 1},
        simulation={"lapse": 0.3},
        analysis={"contrast": {"duration": [], "difficulty": []}},
        exclusion={"least_accuracy": 0},
    )
    simulate_study(study, 6)
    dataset = study_dataset(snapshot(study))
    results = all_results(dataset)
    points = apa.percent(results.primary.proportion_correct["mean"])
    text = findings(dataset, results)["Accuracy"][0]
    assert f"interaction of duration × difficulty × condition was {points} percentage" in text
    assert "saw only some of the 24 items" in methods(dataset, results)["Design"][0]


def run_r(script):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    done = subprocess.run(["Rscript", script], capture_output=True, text=True, check=False)
    if "there is no package called" in done.stderr:
        pytest.skip("R lacks afex, lme4 or lmerTest")
    return done


@pytest.fixture(scope="module")
def table_report(tmp_path_factory):
    table = Path(__file__).parents[1] / "r_results" / "plain.csv.gz"
    out = tmp_path_factory.mktemp("report") / "le rapport"
    analyze(table, out, between="school", covariates="age")
    return out


def test_the_manuscript_has_the_reports_text_in_real_italics(table_report):
    file, page = table_report / "manuscript.docx", page_text(table_report / "report.html")
    body = paragraphs_of(file)
    assert [text[:4] for text in body if text not in page] == ["For "]
    assert not re.search(INTERNAL, " ".join(body))
    document = docx.Document(file)
    runs = [run for paragraph in document.paragraphs for run in paragraph.runs]
    assert {"F", "t", "p"} <= {run.text for run in runs if run.italic}
    assert "p" in {run.text for run in runs if run.font.subscript}
    assert (len(document.tables), len(document.inline_shapes)) == (4, 1)
    assert [text.split(",")[0] for text in paragraphs_of(file, "Reference")] == ["Morey", "Rouder"]
    assert "SIMULATED" in document.sections[0].header.paragraphs[-1].text


def test_r_agrees_and_would_notice_if_it_did_not(table_report):
    script = table_report / "check.R"
    text = script.read_text(encoding="utf-8")
    wrong = re.search(r"\ncheck_anova\(.*?\n\)\n", text, re.DOTALL)[0]
    wrong = re.sub(r'"condition" = [\d.]+', '"condition" = 999', wrong)
    script.write_text(text.replace("\ncheck_glmer(", f"{wrong}\ncheck_glmer(", 1), encoding="utf-8")
    done = run_r(script)
    assert (done.returncode, done.stdout.count(" NO")) == (1, 1), done.stdout + done.stderr
    assert re.search(r"condition +999\.0+ +[\d.]+ +NO", done.stdout)
    assert re.search(r"chisq +[\d.]+ +[\d.]+ +yes", done.stdout)


def test_a_users_text_stays_text(tmp_path):
    text = "<b>x</b> & p < .05, dz = 1, BF₁₀ = 2\x07"
    document = Document("Title", [Part("Part", [text])])
    write_word(document, tmp_path / "x.docx")
    assert paragraphs_of(tmp_path / "x.docx") == [text[:-1].replace("₁₀", "10")]
    runs = [run for own in docx.Document(tmp_path / "x.docx").paragraphs for run in own.runs]
    assert [run.text for run in runs if run.italic] == ["p", "d"]
    assert [run.text for run in runs if run.font.subscript] == ["z", "10"]
    assert "&lt;b&gt;x" in page_of(document)


def test_preregistering_plans_freezes_and_spares_edits(small_study, penup, monkeypatch):
    monkeypatch.setattr(preregistering, "MEMBERS", 4)
    study = small_study(design={"trials_per_letter": 2})
    with study.protocol_file.open("a", encoding="utf-8") as file:
        file.write("# my remark\n")
    word, page = (study.report_folder / f"preregistration.{kind}" for kind in ("docx", "html"))

    def run(*options):
        with parallel_config("sequential"):
            return penup("preregister", study.folder, "--replicates", 1, *options)

    assert "--participants" in run().err
    assert "must rise" in run("--participants", 8, "--look", 9).err
    assert run("--participants", 10, "--look", 5).status == 0
    assert open_study(study.folder).protocol.sample.analyses == (5, 10)
    assert "# my remark" in study.protocol_file.read_text(encoding="utf-8")
    assert "DRAFT" in page_text(page)
    assert not study.freeze_file.exists()

    assert run("--freeze").status == 0
    freeze, body = read_freeze(open_study(study.folder)), paragraphs_of(word)
    assert freeze.frozen.protocol["sample"]["looks"] == [5]
    assert [text for text in body if text not in page_text(page)] == []
    assert not re.search(INTERNAL, " ".join(body))
    assert freeze.checksum in body[0]
    assert "DRAFT" not in page_text(page)
    assert "levels .00305 and .049" in " ".join(body)
    assert len(docx.Document(word).tables) == 4

    assert "not the frozen one" in run("--participants", 12).err
    word.write_bytes(edited := word.read_bytes() + b" ")
    assert (run().status, word.read_bytes()) == (2, edited)


@pytest.mark.parametrize(("chance", "open_ended"), [(0.03, True), (0.8, False)])
def test_a_preregistration_says_when_against_is_out_of_reach(chance, open_ended):
    words = _chance_against(pd.DataFrame({"suppression": [0, 0.5], "against": [chance, 0]}))
    assert f"is {chance:.0%}" in words
    assert ("leave a false theory open" in words) == open_ended


def test_a_study_with_data_cannot_be_preregistered(small_study, penup):
    study = small_study(sample={"participants": 10})
    add_stand_ins(study, 1)
    freeze_study(study)
    done = penup("preregister", study.folder)
    assert (done.status, "cannot be preregistered" in done.err) == (2, True)
