"""Frameworks' calls and annotations count with no library installed."""

import pytest

import grammars
from tests.support import java_rows

IMPORTS = """
    import io.netty.channel.*; import jakarta.persistence.*; import java.sql.*; import reactor.core.publisher.Mono;
    import org.springframework.data.redis.core.*; import org.springframework.web.reactive.function.client.WebClient;
    import org.springframework.data.jpa.repository.JpaRepository; import org.springframework.cloud.openfeign.*;
    import reactor.core.scheduler.Schedulers; import org.springframework.jdbc.core.JdbcTemplate;
    interface Users extends Audited, JpaRepository<A, Long> { A findByName(String n); default void none() { } }
    @FeignClient("stock") interface Stock { int left(); }
    interface Mapper { int update(@org.apache.ibatis.annotations.Param("id") int id); }
    class RestTemplate { void exchange() { } }
"""
COLUMNS = ("CountAsyncCalls", "CountRemoteCalls", "CountNioCalls")


@pytest.mark.parametrize(
    ("parameter", "body", "expected"),
    [
        ("Connection c", 'c.prepareStatement("").executeQuery().next(); c.commit();', (0, 2, 0)),
        ("EntityManager e", 'e.createQuery("").setParameter(1, 2).getResultList(); e.isOpen();', (0, 1, 0)),
        ("JdbcTemplate t", 't.setFetchSize(1); t.queryForList("").size();', (0, 1, 0)),
        ("StringRedisTemplate t", 't.opsForValue().get("").length();', (0, 1, 0)),
        ("WebClient w", 'w.get().uri("").retrieve().bodyToMono(A.class).block().get();', (1, 1, 0)),
        ("Users u", 'u.findByName(""); u.save(this); u.none(); u.toString();', (0, 2, 0)),
        ("Stock s, Mapper m", "s.left(); m.update(1);", (0, 2, 0)),
        ("RestTemplate own", "own.exchange();", (0, 0, 0)),
        ("ChannelHandlerContext c", "c.channel().eventLoop().execute(null); c.name();", (1, 0, 0)),
        ("Channel c", "c.writeAndFlush(1).addListener(null).await();", (2, 0, 1)),
        ("", "Mono.just(1).map(null).subscribeOn(Schedulers.parallel()); Schedulers.single().schedule(0);", (2, 0, 0)),
    ],
)
def test_calls(parameter, body, expected):
    row = java_rows(f"{IMPORTS} class A {{ void f({parameter}) {{ {body} }} }}")["A"]
    assert tuple(row[name] for name in COLUMNS) == expected
    assert (
        row["LibraryMethodCalls"] == row["CountWaitNotify"] == row["CountLockCalls"] == 0
    )  # the paper's are the JDK's


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import org.springframework.scheduling.annotation.*; class A { @Async @Scheduled void f() { } }", 1),
        ("class A { @javax.ejb.Schedule void f() { } }", 1),
        ("import jakarta.ejb.*; @Asynchronous class A { public A() { } public void f() { } void g() { } }", 1),
        ("import jakarta.ejb.*; @MessageDriven class A { public void onMessage(M m) { } public void g() { } }", 1),
        (
            "import org.springframework.kafka.annotation.*;"
            "@KafkaListener class A { @KafkaHandler void f() { } @KafkaHandler void g() { } public void h() { } }",
            2,
        ),
        ("import my.Async; import org.springframework.scheduling.annotation.*; class A { @Async void f() { } }", 0),
        ("class A { @Async void f() { } }", 0),
    ],
)
def test_each_method_that_an_annotation_hands_to_another_thread_counts_once(source, expected):
    row = java_rows(source)["A"]
    assert (row["CountAsyncCalls"], row["RFC"]) == (expected, row["CountDeclMethod"])


def test_every_family_that_a_method_returns_is_defined():
    families = grammars.load("java_frameworks")["families"]
    assert {name for family in families.values() for name in family.get("returns", {})} <= set(families)


def test_a_listener_is_a_task_but_not_the_papers_thread():
    rows = java_rows("""import jakarta.jms.*;
        abstract class Base implements MessageListener { } class Child extends Base { } class Plain { }
        class Timed { @jakarta.ejb.Schedule void f() { } }""")
    assert [name for name, row in rows.items() if row["ClassTask"]] == ["Base", "Child", "Timed"]
    assert not any(row["ClassThread"] for row in rows.values())
