from collections.abc import Iterator

from extractor.facts import Api
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class BlockingUnderLock(MethodRule, frozen=True):
    """The method sleeps, or makes a file, network or remote call, while it holds a lock. Every thread that needs the
    lock then waits for that call too, which can take much longer than expected.

    Check which threads need the lock. If you can, move the call outside it.
    """

    name = "blocking-under-lock"
    title = "A call can block while a lock is held"
    priority = 10
    topics = ("timing", "locks and I/O")

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_locked_lines(method, method.lines_calling(Api.SLEEP | Api.REMOTE | Api.IO | Api.NIO))

    def message(self) -> str:
        return "a call can block while a lock is held, so check which threads would have to wait"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void pause() throws Exception {
                    synchronized (this) {
                        Thread.sleep(10); // reported
                    }
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <thread>
            void pause(std::mutex& mutex) {
                std::lock_guard<std::mutex> guard(mutex);
                std::this_thread::sleep_for(std::chrono::seconds(1)); // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                void pause() throws Exception {
                    synchronized (this) { hashCode(); }
                    Thread.sleep(10);
                }
            }
            """,
        ),
    )
