#include <mimalloc.h>

#include <cstddef>
#include <new>

#include "program.h"

// These hold for the whole process, so they belong here and never in the library. mimalloc's own would abort without a
// word when memory runs out.
#ifndef __SANITIZE_ADDRESS__
void* operator new(std::size_t size) {
  void* memory = mi_malloc(size);
  if (memory == nullptr) viewshed::cli::exit_for_lack_of_memory();
  return memory;
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  void* memory = mi_malloc_aligned(size, static_cast<std::size_t>(alignment));
  if (memory == nullptr) viewshed::cli::exit_for_lack_of_memory();
  return memory;
}
void operator delete(void* memory) noexcept { mi_free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { mi_free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { mi_free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept { mi_free(memory); }
#endif

int main(int argc, char** argv) { viewshed::cli::run_program_and_exit(argc, argv); }
