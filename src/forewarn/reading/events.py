"""Events, from dated lists, changes of status or histories of names."""

import re

import polars as pl

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed, warning
from forewarn.reading.cells.dates import are_dates, last_days, parse_period, read_periods
from forewarn.reading.cells.flags import ST_NAME, are_flags, parse_flag, read_flags
from forewarn.reading.cells.numbers import MISSING
from forewarn.reading.gathering import stack
from forewarn.reading.leaks import names_outcome
from forewarn.reading.lists import firm_column, read_firms
from forewarn.reading.options import ReadOptions
from forewarn.reading.roles import ROLES, role_of
from forewarn.reading.sheets import Sheet
from forewarn.reading.sources import Source, open_sources
from forewarn.reading.tables import EVENTS, EventList

_WHEN = (
    "event_date default_date bankruptcy_date failure_date st_date annoudt execudt start_date "
    "变动公布日期 执行日期 "
    "实施日期 实施ST日期 ST日期 戴帽日期 违约日期 首次违约日期 破产日期 变更日期 变动日期 开始日期 "
    f"{ROLES['date']} event_year default_year bankruptcy_year failure_year st_year ST年份 违约年份 "
    f"filing_date 公告日期 {ROLES['year']} 戴帽摘帽时间 riskadmonition_date"
)
_UNTIL = "end_date restored_date restored_year recovery_date 摘帽日期 撤销日期 撤销ST日期 结束日期"
_NEW_NAME = "stknmeac 变更后简称 变更后名称 变动后简称 new_name"
_KIND = (
    "type event event_type action change change_reason status 类型 事件 事件类型 变动类型 "
    "变更类型 特别处理类型"
)
_RESTORED = r"(?i)^(?:撤销|撤消|取消|摘帽|去|恢复)|restor|recover|remov|lifted|emerg|cured"
_STILL_MARKED = r"(?i)(?:变|实[行施]).*(?:ST|风险警示|特别处理)"
_AFTERMATH = re.compile(r"(?i)delist|list\w*.?stat|退市|摘牌|终止上市|上市状态|摘帽|撤销")
_ST_FLAG = re.compile(r"(?i)(is_?|是否)?st")
_MOST_STATES = 8
_ORDER = ["firm", "year", "date"]


def read_events(source: Source, options: ReadOptions, firms: pl.Series) -> EventList:
    opened = open_sources([source], options, may_be_empty=True)
    parts = [_events(sheet, options, firms, opened.notes) for sheet in stack(opened.sheets)]
    rows = pl.concat(rows for rows, _ in parts).unique().sort(*_ORDER, "restored")
    return EventList(rows, any(is_st for _, is_st in parts), opened.hashes, opened.summary())


def _events(
    sheet: Sheet, options: ReadOptions, firms: pl.Series, notes: list[Note]
) -> tuple[pl.DataFrame, bool]:
    when = _date_column(sheet, options)
    sheet = _one_change_a_row(sheet, when)
    rows = _dates(sheet, when, options)
    if rows.is_empty():
        notes.append(warning("{file} has a header but no rows, so no events.", file=sheet.name))
        return pl.DataFrame(schema=EVENTS), False
    firm = firm_column(sheet, options, firms, taken=[when])
    rows = rows.with_columns(read_firms(sheet, firm, firms, needed=rows["year"].is_not_null()))
    if rows["year"].null_count() == rows.height:
        raise InputError(
            f"{sheet.name}, column {when!r} dates no event. Choose another with --event-column."
        )
    if count := rows["year"].null_count():
        notes.append(
            info("{file}: {count} rows have no date, so no event.", file=sheet.name, count=count)
        )
    is_st = any(
        re.search(r"(?<![A-Za-z])ST(?![A-Za-z])|^st_|戴帽|特别处理", h) for h in sheet.headers
    )
    if change := _change_column(sheet):
        rows, is_st = _from_changes(sheet, change, rows, options, notes), True
    elif (marked := _marked_names(sheet, when, rows["firm"])) is not None:
        rows, is_st = _onsets(rows.with_columns(distressed=marked)), True
    elif state := _state_column(sheet, when, firm, rows["firm"]):
        notes.append(
            info("{file}: an event is where {column} turns to yes.", file=sheet.name, column=state)
        )
        distressed = read_flags(sheet, state) == 1
        if distressed.all():  # Only yes is written out.
            distressed = distressed.fill_null(False)
        rows = _onsets(rows.with_columns(distressed=distressed))
        is_st = is_st or bool(_ST_FLAG.fullmatch(state))
    else:
        rows = _from_list(sheet, when, rows, options, notes)
    rows = rows.drop_nulls("year").select(*_ORDER, "restored")
    entries = int((~rows["restored"]).sum())
    notes.append(
        info(
            "{file}: {count} events, dated by {column}.",
            file=sheet.name,
            count=entries,
            column=when,
        )
    )
    return rows, is_st


def _date_column(sheet: Sheet, options: ReadOptions) -> str:
    if options.event_column:
        if header := sheet.named(options.event_column):
            return header
        raise sheet.lacks(f"column {options.event_column!r}", "Correct --event-column.")
    if (
        header := sheet.find(_WHEN)
        or sheet.named(options.period_column)
        or sheet.role("period_end")
    ):
        return header
    dated = [
        h for h in sheet.headers if are_dates(sheet[h]) or re.search("(?i)year|date|年|日期", h)
    ]
    if any(map(parse_period, dated)):
        raise InputError(f"{sheet.name} starts with an event. Add a header row, such as firm,date.")
    if len(dated) == 1:
        return dated[0]
    if dated:
        raise InputError(
            f"{sheet.name} has several dates: {listed(dated)}. Choose one with --event-column."
        )
    raise sheet.lacks("year or date for its events", "Name it with --event-column.")


def _dates(sheet: Sheet, header: str, options: ReadOptions) -> pl.DataFrame:
    periods = read_periods(sheet, header, options)
    if periods["quarter"].count():
        dated = periods["date"].is_not_null() | periods["quarter"].is_not_null()
        periods = periods.with_columns(last_days(periods).set(~dated, None))
    other = sheet.find("execudt 执行日期")
    if other and other != header and periods["year"].has_nulls():
        executed = read_periods(sheet, other, options)
        periods = periods.with_columns(periods[c].fill_null(executed[c]) for c in ("year", "date"))
    return periods.select("year", "date")


def _one_change_a_row(sheet: Sheet, when: str) -> Sheet:
    """Wind writes a firm's whole history in one cell: `*ST:20190430,去*ST:20200512`."""
    cells = sheet[when]
    if cells.dtype != pl.String or not cells.str.contains(r"ST\s*[:：]").any():
        return sheet
    frame = sheet.frame.with_columns(cells.str.extract_all(r"[^,，;；]+")).explode(when)
    change = pl.col(when).str.strip_chars()
    # Suspension and relisting (股票恢复上市) are in the list too, and leave the state as it was.
    frame = frame.filter(~change.str.contains("上市").fill_null(False)).with_columns(
        change.str.replace(r"^.*[:：]\s*", ""),
        st=~change.str.contains(r"^(去|摘\*?(帽|ST)|撤销)") | change.str.contains(_STILL_MARKED),
    )
    return sheet.holding(frame.drop(filter(None, [sheet.role("name")])))


def _change_column(sheet: Sheet) -> str | None:
    """CSMAR's `Chgtype`, which may go by its Chinese label alone."""
    kind = sheet.find(_KIND)
    coded = kind and sheet[kind].cast(pl.String).str.contains("^(A[BCDSTX]|[BCDST]A)$").any()
    return sheet.find("chgtype") or (kind if coded else None)


def _from_changes(
    sheet: Sheet, header: str, rows: pl.DataFrame, options: ReadOptions, notes: list[Note]
) -> pl.DataFrame:
    """CSMAR gives the state before and after: A is normal; B, D and C are ST, *ST and PT."""
    change = sheet[header].cast(pl.String).str.to_uppercase()
    if (bad := ~change.str.contains("^[A-Z]{2}$")).any():
        raise sheet.fault(header, bad, "isn't a change of state such as AB or DA.")
    entry = change.str.contains("^A[BCDSTX]$" if options.count_delistings else "^A[BCD]$")
    restored = change.str.contains("^[^A]A$")
    if count := int((change.str.contains("^A[STX]$") & ~entry).sum()):
        notes.append(
            info(
                "{count} normal firms were suspended or delisted, perhaps in mergers. "
                "They are not events, unless you say --count-delistings.",
                count=count,
            )
        )
    marked = set(rows["firm"].filter(change.str.contains("^[BCD]")))
    if unseen := sorted(marked - set(rows["firm"].filter(entry))):
        notes.append(
            warning(
                "The history starts after these firms became ST, so that event is missing: "
                "{firms}.",
                firms=listed(unseen),
            )
        )
    return rows.with_columns(restored=restored).filter(entry | restored)


def _marked_names(sheet: Sheet, when: str, firms: pl.Series) -> pl.Series | None:
    """Which names carry ST, if this is a history of names and not a list with today's."""
    header = sheet.find(_NEW_NAME) or (None if names_outcome(when) else sheet.role("name"))
    if header is None:
        return None
    marked = sheet[header].cast(pl.String).str.contains(ST_NAME)
    changes = set(firms.filter(marked)) & set(firms.filter(~marked))
    return marked if changes or sheet.find(f"{_NEW_NAME} change_reason") else None


def _state_column(sheet: Sheet, when: str, firm: str, firms: pl.Series) -> str | None:
    """A yes or no on every row, as in a table of each firm's status by year."""
    others = [h for h in sheet.headers if h not in (when, firm, sheet.find("restored"))]
    if role_of(when) is None and not _AFTERMATH.search(when):
        # Beside the date of an ST or a default, a delisting is only what came of it.
        others = [header for header in others if not _AFTERMATH.search(header)]
    for header in sorted(others, key=names_outcome, reverse=True):
        if names_outcome(header):
            if _is_state(sheet, header, firms):
                return header
        elif are_flags(sheet[header]):
            no = read_flags(sheet, header) == 0
            changes = set(firms.filter(no)) & set(firms.filter(~no))
            if changes and len(firms) >= 3 * firms.n_unique():  # Too many for a list.
                return header
            if no.any() and all(other == header or role_of(other) for other in others):
                fix = "Head the column `status` if this means no event, or else remove the column."
                raise sheet.fault(header, no, f"may or may not be an event. {fix}")
    return None


def _is_state(sheet: Sheet, header: str, firms: pl.Series) -> bool:
    """Whether a column named for the outcome says if there is an event, and not of what kind."""
    words = sheet[header].cast(pl.String)
    words = words.set(words.str.contains(MISSING).fill_null(False), None)
    flags = {word: parse_flag(word) for word in words.drop_nulls().unique()}
    if not flags:  # As `default` is, where only yes is written and no firm has failed yet.
        return parse_flag(header) == 1 and not _AFTERMATH.search(header)
    has_yes, has_no = 1 in flags.values(), 0 in flags.values()
    is_kind = header == sheet.find(_KIND)
    if None not in flags.values():
        return has_no or (has_yes and words.has_nulls() and not is_kind)
    unknown = words.is_in([word for word, flag in flags.items() if flag is None])
    unknown &= ~words.str.contains(f"{_RESTORED}|{_STILL_MARKED}")
    is_history = bool(re.search("(?i)stat|状态", header)) and firms.is_duplicated().any()
    is_coded = has_yes and (has_no or is_history) and len(flags) <= _MOST_STATES
    # Reading it as a state refuses the words that are neither yes nor no.
    return bool(unknown.any()) and (is_coded or bool(_ST_FLAG.fullmatch(header)))


def _onsets(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.drop_nulls(["year", "distressed"]).sort(*_ORDER, "distressed")
    before = pl.col("distressed").shift(fill_value=False).over("firm")
    return rows.filter(pl.col("distressed") != before).with_columns(restored=~pl.col("distressed"))


def _from_list(
    sheet: Sheet, when: str, rows: pl.DataFrame, options: ReadOptions, notes: list[Note]
) -> pl.DataFrame:
    """Each row is an entry, unless it says that it is a recovery or also dates one."""
    until = sheet.find(f"{_UNTIL} restored")
    if until and until != when and are_flags(sheet[until]):
        return rows.with_columns(restored=read_flags(sheet, until).fill_null(0) == 1)
    rows = rows.with_columns(restored=False)
    if kind := sheet.find(_KIND):
        words = sheet[kind].cast(pl.String).fill_null("")
        healthy = [word for word in words.unique() if parse_flag(word) == 0]
        rows = rows.with_columns(
            restored=(words.str.contains(_RESTORED) | words.is_in(healthy))
            & ~words.str.contains(_STILL_MARKED)
        )
        counted = words.filter(~rows["restored"] & rows["year"].is_not_null()).unique().sort()
        if len(counted) > 1 and not counted.str.contains("ST").all():
            notes.append(
                warning(
                    "{file}: each of these counts as distress: {values}. "
                    "Remove the rows of any that doesn't, such as a merger.",
                    file=sheet.name,
                    values=listed(counted),
                )
            )
    if until is None or until == when:
        return rows
    ends = _dates(sheet, until, options).with_columns(rows["firm"], restored=True)
    # A spell that ends as the next begins, as from ST to *ST, is no recovery.
    ends = ends.join(rows.drop_nulls("date"), on=["firm", "date"], how="anti")
    return pl.concat([rows, ends])
