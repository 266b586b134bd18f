// jemalloc reads these at the start, and $MALLOC_CONF after them. Few arenas and small caches suit thirty threads that
// mostly sleep. The background thread gives memory back while the daemon is idle, as after its lists.
extern "C" {
const char* malloc_conf = "narenas:2,tcache_max:1024,background_thread:true,max_background_threads:1";
}
