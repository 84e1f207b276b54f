// LLVM lets locals share a slot outside their scopes, and new code may use a local anywhere.
#pragma once

#include <llvm/Analysis/StackLifetime.h>

#include "llvm.h"

namespace sidepass {

class Scopes {
  public:
    // New code uses this pointer.
    void note_use(Value *pointer) { pointers.emplace_back(pointer); }

    // New code reads or writes memory with this instruction.
    void note_access(const Value *access) { new_accesses.try_emplace(access); }

    // LLVM takes a local with only some of its markers to be dead in between.
    void note_moved_marker(Value *slot) { unmarked.push_back(slot); }

    // Takes the markers off each such local that may be used outside its scope. Under a sanitizer
    // only a new access counts, as any other use is the program's own fault, to be reported.
    // Returns whether new code uses any local.
    bool settle(Function &function, bool is_sanitized) {
        for (Value *slot : unmarked) erase_markers(*slot);
        SmallVector<const Value *> objects;
        for (Value *pointer : pointers)
            if (pointer) getUnderlyingObjects(pointer, objects, nullptr, 0);
        std::vector<const AllocaInst *> slots;
        Numbers seen;
        for (const Value *object : objects)
            if (isa<AllocaInst>(object) && seen.try_emplace(object).second)
                slots.push_back(cast<AllocaInst>(object));
        if (slots.empty()) return false;

        StackLifetime lifetimes(function, slots, StackLifetime::LivenessType::Must);
        lifetimes.run();
        auto escapes_scope = [&](const AllocaInst *slot) {
            return any_of(final_users(*slot), [&](const Instruction *user) {
                return (!is_sanitized || new_accesses.count(user)) &&
                       !lifetimes.isAliveAfter(slot, user);
            });
        };
        erase_if(slots, [&](const AllocaInst *slot) { return !escapes_scope(slot); });
        for (const AllocaInst *slot : slots) erase_markers(*const_cast<AllocaInst *>(slot));
        return true;
    }

  private:
    std::vector<WeakTrackingVH> pointers;
    std::vector<Value *> unmarked;
    Numbers new_accesses;

    // The users of an address, and of those computed from it, that do more than compute.
    static std::vector<const Instruction *> final_users(const Value &slot) {
        std::vector<const Instruction *> found;
        std::vector<const Value *> pending{&slot};
        Numbers seen;
        while (!pending.empty()) {
            const Value *address = pending.back();
            pending.pop_back();
            for (const User *user : address->users()) {
                auto instruction = cast<Instruction>(user);
                if (!seen.try_emplace(user).second || isa<CmpInst>(user) ||
                    instruction->isLifetimeStartOrEnd())
                    continue;
                if (isa<GetElementPtrInst, PHINode, SelectInst, CastInst, BinaryOperator,
                        FreezeInst>(user))
                    pending.push_back(user);
                else
                    found.push_back(instruction);
            }
        }
        return found;
    }

    static void erase_markers(Value &slot) {
        for (User *user : make_early_inc_range(slot.users()))
            if (auto marker = cast<Instruction>(user); marker->isLifetimeStartOrEnd())
                marker->eraseFromParent();
    }
};

} // namespace sidepass
