// Regions around and inside coroutines. FollowTest compiles and runs it.
import dev.statmem.Statmem
import dev.statmem.tests.contract.Kit
import java.util.concurrent.Executors
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.flow.*

const val STEP_BYTES = 16L shl 20
val sampler = Statmem.current().orElseGet { Statmem.start() }

fun step() = Kit.churn(STEP_BYTES, 4096)

/** Takes eight steps, each after another kind of suspension. */
suspend fun job() {
    step()
    delay(1)
    step()
    yield()
    step()
    withContext(Dispatchers.IO) { step() }
    sequence { yield(step()) }.toList()
    coroutineScope {
        val channel = Channel<Unit>()
        launch(Dispatchers.Default) { channel.send(step()) }
        channel.receive()
        async(Dispatchers.Unconfined) { delay(1).also { step() } }.await()
    }
    flow { emit(step()) }.flowOn(Dispatchers.Default).collect {}
}

/** Takes the jobs that each list of regions must have got. */
fun expect(jobs: Map<List<String>, Int>, work: () -> Unit) {
    val before = sampler.snapshot()
    work()
    val change = Kit.arrays(sampler.snapshot().since(before))
    val seen = change.sites().filter { it.usage().allocatedBytes().value() > 0 }.map { it.regions() }
    check(seen.toSet() == jobs.keys) { seen }
    for ((regions, count) in jobs) {
        val bytes = change.filter { it.regions() == regions }.heap().allocatedBytes()
        Kit.assertNear(8.0 * count * STEP_BYTES, bytes, 512L shl 10)
    }
    check(change.health().regionMisuses() + change.health().failures() == 0L) { change.health() }
}

fun main() {
    expect(mapOf(listOf("around") to 8)) {
        Statmem.region("around").use { runBlocking { repeat(8) { launch(Dispatchers.Default) { job() } } } }
    }
    val thread = Executors.newSingleThreadExecutor().asCoroutineDispatcher()
    for (dispatcher in listOf(thread, Dispatchers.Default)) {
        expect(mapOf(listOf("launched") to 2, listOf("inside") to 4, listOf<String>() to 6)) {
            runBlocking(dispatcher) {
                repeat(2) {
                    Statmem.region("launched").use { launch { job() } }
                    launch { job() }
                    launch {
                        Statmem.region("inside").use { job() }
                        job()
                        coroutineScope { Statmem.region("inside").use { job() } }
                        job()
                    }
                }
            }
        }
    }
    thread.close()
    check(sampler.snapshot().regionEntries("inside") == 8L)
}
