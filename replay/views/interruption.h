#pragma once

#include <functional>

// The views that list all applications, nodes or pods can be given up halfway.

namespace rota {

// Runs `work` on this thread, and is false if a view in it was given up, since `must_stop` said so. That is asked once
// in some hundred items. The view then unwinds `work` with an exception that is no std::exception.
bool run_unless_interrupted(const std::function<void()>& work, const std::function<bool()>& must_stop);

// A view calls it for each item. It does nothing outside run_unless_interrupted().
void allow_interruption();

}  // namespace rota
