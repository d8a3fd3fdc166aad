"""From a study or from trial tables to the report."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from penup.analysis.comparison.section import compare
from penup.analysis.dataset import Dataset, study_dataset, table_dataset, with_gains, with_twins
from penup.analysis.manuscript.files import publishing_files
from penup.analysis.report.contents import build_report, data_tables
from penup.analysis.report.folder import claim_report, save_report
from penup.analysis.report.pilot import advice, pilot_report
from penup.analysis.results.assemble import all_results
from penup.analysis.results.pilot import pilot_results
from penup.analysis.sharing.reading import deposit_dataset, is_deposit
from penup.analysis.tables.design import SAVED, save_plan
from penup.analysis.tables.options import NONE, OneOrMore, TableOptions, Unit, several
from penup.analysis.tables.reading import Paths, as_paths, table_files, table_name
from penup.files.errors import UserError, listed
from penup.protocols.settings.combinations import impossibilities
from penup.protocols.status import default_pool
from penup.protocols.study import Pool, Study, open_study, snapshot

_CHOICES = {"measure": ("accuracy", "rt"), "sides": ("one", "two"), "rt_unit": ("s", "ms")}


@dataclass(frozen=True)
class Analysis:
    """`results` is what results.json holds, and `page` is report.html."""

    results: dict[str, Any]
    page: Path


def analyze(
    source: Study | Paths,
    out: str | Path | None = None,
    *,
    pool: Pool | None = None,
    fit_observers: bool = True,
    seed: int | None = None,
    between: OneOrMore | None = None,
    covariates: OneOrMore | None = None,
    contrast: Mapping[str, OneOrMore] | None = None,
    measure: Literal["accuracy", "rt"] | None = None,
    sides: Literal["one", "two"] | None = None,
    columns: Mapping[str, OneOrMore] | None = None,
    levels: Mapping[str, OneOrMore] | None = None,
    only: Mapping[str, OneOrMore] | None = None,
    within: OneOrMore = (),
    rt_unit: Unit | None = None,
) -> Analysis:
    """Analyse a study, a deposit, or trial tables, and write the report into `out`.

    A study's `pool` is data/ if that has sessions, and else simulated/. Fitting the observers to
    the participants takes most of the time. `seed` replaces the protocol's for the model's draws.

    `between`, `covariates`, `contrast`, `measure` and `sides` are the protocol's settings of those
    names. The rest are for tables: `columns` and `levels` go from penup's names to the table's,
    `only` keeps the rows with these values, and `within` names further factors.
    """
    for name, value in {"measure": measure, "sides": sides, "rt_unit": rt_unit}.items():
        if value not in (None, *_CHOICES[name]):
            raise UserError(f"{name} cannot be '{value}'. Use {' or '.join(_CHOICES[name])}.")
    settings = {
        "between": None if between is None else tuple(n for n in several(between) if n != NONE),
        "covariates": None if covariates is None else several(covariates),
        "contrast": {name: several(own) for name, own in contrast.items()} if contrast else None,
        "measure": measure,
        "sides": sides,
    }
    changes = {name: value for name, value in settings.items() if value is not None}
    options = TableOptions(columns or {}, levels or {}, only or {}, rt_unit, several(within))
    given = _study_or_paths(source)
    if isinstance(given, list):
        folder = _table_destination(given, out, pool)
        if is_deposit(given):
            return _report(deposit_dataset(given[0], options, changes), folder, False, seed)
        return _report(table_dataset(given, options, changes), folder, False, seed)
    if options != TableOptions():
        raise UserError(
            f"{given.folder} is a study, whose protocol names its columns, levels and factors. "
            "Leave out --column, --level, --only, --within and --rt-unit."
        )
    study = snapshot(_with_changes(given, changes))
    folder = _study_destination(study, out, pool)
    if pool == "pilot":
        return _analyze_pilots(study, folder)
    dataset = with_twins(with_gains(study_dataset(study, pool)), seed)
    return _report(dataset, folder, fit_observers, seed)


def _report(dataset: Dataset, out: Path, fit_observers: bool, seed: int | None) -> Analysis:
    results = all_results(dataset)
    comparison, sections = compare(
        dataset.trials,
        dataset.study,
        fit_observers=fit_observers,
        seed=seed,
        factors=dataset.plan.factors,
    )
    report = build_report(dataset, results, sections)
    record = results.as_dict() | {"comparison": comparison}
    tables = data_tables(dataset) | {SAVED: dataset.included}
    further = publishing_files(dataset, results, report)
    further[f"tables/{SAVED}.json"] = partial(save_plan, dataset.plan)
    return Analysis(record, save_report(out, report, record, tables, further))


def _analyze_pilots(study: Study, out: Path) -> Analysis:
    pilots = pilot_results(study)
    results = {
        "pilot": list(map(asdict, pilots.rows)),
        "titration": list(map(asdict, pilots.titrations)),
        "advice": list(advice(pilots)),
    }
    report = pilot_report(study.folder.resolve().name, pilots)
    return Analysis(results, save_report(out, report, results, {}))


def _study_or_paths(source: Study | Paths) -> Study | list[Path]:
    if isinstance(source, Study):
        return source
    paths = as_paths(source)
    studies = [path for path in paths if (path / "protocol.toml").is_file()]
    if studies and len(paths) > 1:
        raise UserError(f"{studies[0]} is a study, and is analysed alone. Name nothing else.")
    return open_study(studies[0]) if studies else paths


def _with_changes(study: Study, changes: Mapping[str, object]) -> Study:
    """In a study with data, the report lists these among the departures from its protocol."""
    if not changes:
        return study
    study = study.with_settings(analysis=study.protocol.analysis.model_copy(update=changes))
    for problem in impossibilities(study.protocol):
        raise UserError(f"With {listed(changes)} as given: {problem}")
    return study


def _table_destination(paths: Sequence[Path], out: str | Path | None, pool: Pool | None) -> Path:
    name, files = table_name(paths), table_files(paths)
    if pool is not None:
        raise UserError(f"{name} is not a study's folder, so it has no {pool}/ to analyse.")
    folder = Path(out or f"{name.name.partition('.')[0]}-report")
    claim_report(folder, files)
    return folder


def _study_destination(study: Study, out: str | Path | None, pool: Pool | None) -> Path:
    """A pool other than the study's own gets a subfolder, so that the main report stays."""
    own = study.report_folder / ("" if pool in (None, default_pool(study)) else str(pool))
    folder = Path(out or own)
    claim_report(folder)
    return folder
