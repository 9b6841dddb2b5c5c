"""The headers of columns that say whose row it is and when, the most telling first."""

from collections.abc import Mapping
from functools import cache, lru_cache

from forewarn.reading.headers import parse_header, plain

STOCK_CODES = "stkcd ts_code 证券代码 股票代码 A股代码 A股股票代码 security_code secucode wind代码"
ROLES: Mapping[str, str] = {
    "firm": f"firm firm_id firm_code {STOCK_CODES} 最新股票代码 gvkey global_company_key cik "
    "company_id company_code stock_code stock_id symbol ticker ticker_symbol "
    "code 代码 公司代码 上市公司代码 企业代码 permno isin "
    "entity_id issuer_id borrower_id obligor_id customer_id 客户编号 company entity issuer "
    "borrower obligor id",
    "name": "name firm_name company_name 证券简称 股票简称 证券名称 股票名称 short_name stknme "
    "最新股票名称 lstknm 公司简称 公司名称 企业名称 简称 名称 conm entity_name "
    "security_name_abbr 最新公司全称 公司全称 firma unternehmen",
    "industry": "industry industry_name sector 行业 行业名称 所属行业 所处行业 所属证监会行业 "
    "所属申万行业 证监会行业 申万行业 indnme nnindnme indnme1 industry_code 行业代码 indcd nnindcd "
    "indcd1 sic sich naics gsector",
    "year": "year fiscal_year fyear fy fyearq financial_year report_year yr 年份 年度 会计年度 "
    "报告年度 统计年度 年 data_year_fiscal jahr geschäftsjahr",
    "period_end": "period_end accper end_date datadate 报告日期 报告期 报告日 统计截止日期 "
    "会计期间 截止日期 enddt report_date period_end_date period_ending fiscal_year_end year_end "
    "fiscal_date_ending statement_date balance_sheet_date report_period fiscal_period period "
    "year_quarter qdate yq",
    "date": "date 日期 时间 as_of as_of_date datum stichtag",
    "quarter": "quarter fiscal_quarter fqtr qtr 季度",
    "announced": "announced f_ann_date ann_date annodt 公告日期 首次公告日期 实际披露日期 披露日期 "
    "报告公布日期 信息发布日期 infopubdt notice_date announce_date announcement_date filed "
    "filing_date published publication_date rdq",
    "version": "update_flag 调整标识 adjflg",
    "line": "item line_item account metric indicator variable 科目 项目 指标 科目名称 指标名称",
    "unit": "unit units 单位 金额单位",
    "value": "value amount 数值 金额 值",
}


@cache
def ranks(words: str) -> Mapping[str, int]:
    return {plain(word): rank for rank, word in enumerate(words.split())}


@lru_cache(maxsize=65536)
def rank_of(header: str, words: str) -> int | None:
    """Where a header comes in a list of words, if it is one of them."""
    parsed, known = parse_header(header), ranks(words)
    return next((known[key] for key in (parsed.key, *parsed.halves) if key in known), None)


@lru_cache(maxsize=65536)
def role_of(header: str) -> str | None:
    return next((role for role, words in ROLES.items() if rank_of(header, words) is not None), None)
