// Exceptions and run-time type information, as the Itanium C++ ABI specifies them.
#include <cstdlib>
#include <exception>
#include <new>
#include <typeinfo>

// Returns to the innermost call that has a landing pad. The arguments describe the exception if there is none.
extern "C" [[noreturn]] void __accsim_unwind(const char *type_name, const char *message);

namespace __cxxabiv1 {

struct BaseClass {
    enum { IS_VIRTUAL = 1, IS_PUBLIC = 2, OFFSET_SHIFT = 8 };
    const __class_type_info *type;
    long offset_and_flags;
};

class __class_type_info : public std::type_info {
public:
    ~__class_type_info() override;
    virtual unsigned get_base_count() const { return 0; }
    virtual BaseClass get_base(unsigned) const { return {}; }
};

struct __si_class_type_info : __class_type_info {
    const __class_type_info *base;
    ~__si_class_type_info() override;
    unsigned get_base_count() const override { return 1; }
    BaseClass get_base(unsigned) const override { return {base, BaseClass::IS_PUBLIC}; }
};

struct __vmi_class_type_info : __class_type_info {
    unsigned flags;
    unsigned base_count;
    BaseClass bases[1];
    ~__vmi_class_type_info() override;
    unsigned get_base_count() const override { return base_count; }
    BaseClass get_base(unsigned index) const override { return bases[index]; }
};

struct __pointer_type_info : std::type_info {
    unsigned qualifiers;
    const std::type_info *pointee;
    ~__pointer_type_info() override;
    bool __is_pointer_p() const override { return true; }
};

#define DEFINE_TYPE_INFO(name)     \
    struct name : std::type_info { \
        ~name() override;          \
    };                             \
    name::~name() {}

// With the destructor of the first, the compiler defines the `type_info` of each fundamental type.
DEFINE_TYPE_INFO(__fundamental_type_info)
DEFINE_TYPE_INFO(__array_type_info)
DEFINE_TYPE_INFO(__enum_type_info)
DEFINE_TYPE_INFO(__function_type_info)
DEFINE_TYPE_INFO(__pointer_to_member_type_info)

// libstdc++'s headers have handlers for this type, which only the cancellation of a thread throws.
struct __forced_unwind {
    virtual ~__forced_unwind();
};

__forced_unwind::~__forced_unwind() {}
__class_type_info::~__class_type_info() {}
__si_class_type_info::~__si_class_type_info() {}
__vmi_class_type_info::~__vmi_class_type_info() {}
__pointer_type_info::~__pointer_type_info() {}

} // namespace __cxxabiv1

using namespace __cxxabiv1;

namespace {

// The object of a class, or one of its base class subobjects.
struct Subobject {
    const __class_type_info *type;
    char *address;
    bool is_public;

    template <class Visitor> void visit_recursively(Visitor &&visit) const {
        visit(*this);
        for (unsigned index = 0; index < type->get_base_count(); index++) {
            BaseClass base = type->get_base(index);
            long offset = base.offset_and_flags >> BaseClass::OFFSET_SHIFT;
            if (!address) {
                offset = 0;
            } else if (base.offset_and_flags & BaseClass::IS_VIRTUAL) {
                offset = *reinterpret_cast<long *>(*reinterpret_cast<char **>(address) + offset);
            }
            bool is_public_base = is_public && (base.offset_and_flags & BaseClass::IS_PUBLIC);
            Subobject{base.type, address + offset, is_public_base}.visit_recursively(visit);
        }
    }

    // Sets `result` to the subobject of type `target`, if there is exactly one and it is public.
    bool find_public_base(const std::type_info &target, char *&result) const {
        bool is_found = false, is_ambiguous = false, is_accessible = false;
        char *found = nullptr;
        visit_recursively([&](const Subobject &base) {
            if (*base.type != target) return;
            is_ambiguous |= is_found && found != base.address;
            is_accessible |= base.is_public;
            is_found = true;
            found = base.address;
        });
        if (is_accessible && !is_ambiguous) result = found;
        return is_accessible && !is_ambiguous;
    }

    bool has_public_base_at(const std::type_info &target, const char *location) const {
        bool is_found = false;
        Subobject{type, address, true}.visit_recursively([&](const Subobject &base) {
            is_found |= base.is_public && base.address == location && *base.type == target;
        });
        return is_found;
    }
};

// Precedes each exception object.
struct alignas(16) ExceptionHeader {
    const std::type_info *type;
    void (*destructor)(void *);
    // What the selected handler receives: the address of the object or of its base, or the value of a pointer.
    char *adjusted;
    ExceptionHeader *next_caught;
    int handler_count;
    bool is_rethrown;

    char *get_object() { return reinterpret_cast<char *>(this + 1); }
};

ExceptionHeader *in_flight;
ExceptionHeader *innermost_caught;
int uncaught_count;

// Converts `address`, which refers to an object of type `source`, to the type `target`.
bool convert_to_base(const std::type_info &source, const std::type_info &target, char *&address) {
    auto source_class = dynamic_cast<const __class_type_info *>(&source);
    return source == target || (source_class && Subobject{source_class, address, true}.find_public_base(target, address));
}

// Whether a handler for `type` catches `exception`. If so, it sets the value that the handler receives.
bool match_handler(ExceptionHeader &exception, const std::type_info *type) {
    char *address = exception.get_object();
    bool is_match = !type;
    if (type && type->__is_pointer_p() && exception.type->__is_pointer_p()) {
        auto &thrown = *static_cast<const __pointer_type_info *>(exception.type);
        auto &caught = *static_cast<const __pointer_type_info *>(type);
        address = *reinterpret_cast<char **>(address);
        is_match = !(thrown.qualifiers & ~caught.qualifiers) &&
                   (*caught.pointee == typeid(void) || convert_to_base(*thrown.pointee, *caught.pointee, address));
    } else if (type && type->__is_pointer_p()) {
        address = nullptr;
        is_match = *exception.type == typeid(nullptr);
    } else if (type) {
        is_match = convert_to_base(*exception.type, *type, address);
    }
    if (is_match) exception.adjusted = address;
    return is_match;
}

[[noreturn]] void unwind_stack(ExceptionHeader *exception) {
    char *base = exception->get_object();
    bool has_message = convert_to_base(*exception->type, typeid(std::exception), base);
    const char *message = has_message ? reinterpret_cast<std::exception *>(base)->what() : nullptr;
    in_flight = exception;
    __accsim_unwind(exception->type->name(), message);
}

} // namespace

extern "C" {

void *__accsim_get_exception() noexcept { return in_flight; }

// The number that stands for a handler's `type`, which is null for `catch (...)`. It is never 0.
int __accsim_get_type_id(const std::type_info *type) noexcept {
    static const std::type_info **types;
    static int type_count;
    for (int index = 0; index < type_count; index++) {
        if (types[index] == type) return index + 1;
    }
    types = static_cast<const std::type_info **>(std::realloc(types, (type_count + 1) * sizeof type));
    types[type_count] = type;
    return ++type_count;
}

// Called for each handler of a landing pad in turn. `selector` is 0 until one has matched.
int __accsim_select_handler(int selector, const std::type_info *type) noexcept {
    return selector == 0 && match_handler(*in_flight, type) ? __accsim_get_type_id(type) : selector;
}

void _Unwind_Resume(void *exception) { unwind_stack(static_cast<ExceptionHeader *>(exception)); }

void *__cxa_allocate_exception(size_t size) noexcept {
    return new (operator new(sizeof(ExceptionHeader) + size)) ExceptionHeader() + 1;
}

void __cxa_free_exception(void *object) noexcept { operator delete(static_cast<ExceptionHeader *>(object) - 1); }

void __cxa_throw(void *object, std::type_info *type, void (*destructor)(void *)) {
    ExceptionHeader *exception = static_cast<ExceptionHeader *>(object) - 1;
    exception->type = type;
    exception->destructor = destructor;
    uncaught_count++;
    unwind_stack(exception);
}

void __cxa_rethrow() {
    if (!innermost_caught) std::terminate();
    innermost_caught->is_rethrown = true;
    uncaught_count++;
    unwind_stack(innermost_caught);
}

void *__cxa_get_exception_ptr(void *exception) noexcept { return static_cast<ExceptionHeader *>(exception)->adjusted; }

void *__cxa_begin_catch(void *header) noexcept {
    auto exception = static_cast<ExceptionHeader *>(header);
    if (exception->handler_count++ == 0) {
        exception->next_caught = innermost_caught;
        innermost_caught = exception;
    }
    exception->is_rethrown = false;
    uncaught_count--;
    return exception->adjusted;
}

void __cxa_end_catch() {
    ExceptionHeader *exception = innermost_caught;
    if (--exception->handler_count > 0) return;
    innermost_caught = exception->next_caught;
    if (exception->is_rethrown) return;
    if (exception->destructor) exception->destructor(exception->get_object());
    __cxa_free_exception(exception->get_object());
}

void __cxa_bad_cast() { throw std::bad_cast(); }
void __cxa_bad_typeid() { throw std::bad_typeid(); }
void __cxa_throw_bad_array_new_length() { throw std::bad_array_new_length(); }

void *__dynamic_cast(char *source, const __class_type_info *source_type, const __class_type_info *target_type, long) {
    auto vtable = *reinterpret_cast<void ***>(source);
    Subobject whole{static_cast<__class_type_info *>(vtable[-1]), source + reinterpret_cast<long *>(vtable)[-2], true};
    char *result = nullptr;
    bool is_ambiguous = false;
    whole.visit_recursively([&](const Subobject &target) {
        if (*target.type != *target_type || !target.has_public_base_at(*source_type, source)) return;
        is_ambiguous |= result && result != target.address;
        result = target.address;
    });
    if (is_ambiguous) return nullptr;
    if (!result && whole.has_public_base_at(*source_type, source)) whole.find_public_base(*target_type, result);
    return result;
}

} // extern "C"

namespace std {

type_info::~type_info() {}
bool type_info::__is_pointer_p() const { return false; }
bool type_info::__is_function_p() const { return dynamic_cast<const __function_type_info *>(this); }

bool type_info::__do_catch(const type_info *thrown, void **object, unsigned) const {
    return convert_to_base(*thrown, *this, *reinterpret_cast<char **>(object));
}

bool type_info::__do_upcast(const __class_type_info *target, void **object) const {
    return convert_to_base(*this, *target, *reinterpret_cast<char **>(object));
}

#define DEFINE_EXCEPTION(name) \
    name::~name() noexcept {}  \
    const char *name::what() const noexcept { return "std::" #name; }

DEFINE_EXCEPTION(exception)
DEFINE_EXCEPTION(bad_alloc)
DEFINE_EXCEPTION(bad_array_new_length)
DEFINE_EXCEPTION(bad_cast)
DEFINE_EXCEPTION(bad_exception)
DEFINE_EXCEPTION(bad_typeid)

bool uncaught_exception() noexcept { return uncaught_count > 0; }
int uncaught_exceptions() noexcept { return uncaught_count; }

const nothrow_t nothrow{};

} // namespace std
