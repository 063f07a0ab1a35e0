"""An incident in words, in English and Chinese. Everything here is plain text."""

from ..core.durations import DAY
from ..core.incident import Finding, Incident
from ..core.settings.alerts import Language

# Each phrase in English, then in Chinese.
PHRASES = {
    "volume": ("volume is up", "声量激增"),
    "negative": ("more posts are negative", "负面占比上升"),
    "volume_rule": ("volume is over your limit", "声量超过设定值"),
    "negative_rule": ("the negative share is over your limit", "负面占比超过设定值"),
    "word": ("an alert word was used", "出现预警词"),
    "silence": ("no posts are arriving", "没有收到新帖"),
    "volume figures": (
        "{observed:,.0f} posts in {span}, against {expected} expected",
        "{span}内 {observed:,.0f} 条，预期 {expected} 条",
    ),
    "negative figures": (
        "{observed:.0%} negative over {span}, against {share:.0%} usually",
        "{span}内负面占 {observed:.0%}，平时为 {share:.0%}",
    ),
    "volume_rule figures": (
        "{observed:,.0f} posts in an hour, against a limit of {expected}",
        "一小时内 {observed:,.0f} 条，设定值为 {expected} 条",
    ),
    "negative_rule figures": (
        "{observed:.0%} negative over an hour, against a limit of {share:.0%}",
        "一小时内负面占 {observed:.0%}，设定值为 {share:.0%}",
    ),
    "word figures": (
        "Posts with an alert word in one minute: {observed:,.0f}",
        "一分钟内有 {observed:,.0f} 条含预警词",
    ),
    "silence figures": ("nothing for {span}", "已有 {span}没有新帖"),
    "headline": ("{topic}: {what}", "{topic}：{what}"),
    "stream": ("All sources", "全部数据源"),
    "minutes": ("{:.0f} min", "{:.0f} 分钟"),
    "hours": ("{:.1f} h", "{:.1f} 小时"),
    "days": ("{:.1f} days", "{:.1f} 天"),
    "opened": ("Moodvane alert", "Moodvane 预警"),
    "escalated": ("Moodvane alert, worse", "Moodvane 预警升级"),
    "resolved": ("Moodvane alert, resolved", "Moodvane 预警解除"),
    "test": ("Moodvane test message", "Moodvane 测试消息"),
    "test body": ("Alerts will arrive here.", "预警将发送到这里。"),
    "since": ("Since {}", "开始于 {}"),
    "until": ("Nothing unusual since {}", "{} 起未再见异常"),
    "worst": ("At its worst: {}", "最严重时：{}"),
    "authors": ("Authors: {:,}", "作者数：{:,}"),
    "terms": ("Terms: {}", "关键词：{}"),
}


def phrase(name: str, language: Language) -> str:
    return PHRASES[name][language == "zh"]


def headline(incident: Incident, language: Language) -> str:
    topic = incident.topic or phrase("stream", language)
    what = phrase(incident.announced.kind, language)
    return phrase("headline", language).format(topic=topic, what=what)


def describe(finding: Finding, language: Language) -> str:
    """Observed against expected."""
    return phrase(f"{finding.kind} figures", language).format(
        observed=finding.observed,
        expected=f"{finding.expected:,.0f}" if finding.expected >= 1 else "<1",
        share=finding.expected,
        span=_span(finding.time - finding.since, language),
    )


def _span(seconds: float, language: Language) -> str:
    if seconds < 2 * 3600:
        return phrase("minutes", language).format(max(1, seconds / 60))
    if seconds < 2 * DAY:
        return phrase("hours", language).format(seconds / 3600)
    return phrase("days", language).format(seconds / DAY)
